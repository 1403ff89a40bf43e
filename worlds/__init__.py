"""Tasks, and the worlds that they are played in. Importing this package compiles nothing."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from worlds.errors import UserError
from worlds.tasks import VIDEO_SIZE, playable_task

if TYPE_CHECKING:
    import numpy as np

    from worlds.voxel.env import VoxelEnv
    from worlds.voxel.world import VoxelWorld

MAX_SIDE = 4_096


def make(
    task: str,
    frame_size: tuple[int, int] = VIDEO_SIZE,
    *,
    texture_pack: str = "classic",
    interface: str = "standard",
) -> "VoxelEnv":
    """A Gymnasium environment of the voxel world. `frame_size` is (width, height)."""
    from worlds.voxel.env import VoxelEnv
    from worlds.voxel.looks import Look

    if len(frame_size) != 2 or not all(type(n) is int and 0 < n <= MAX_SIDE for n in frame_size):
        raise UserError(f"A frame's size is (width, height), each from 1 to {MAX_SIDE:,} pixels.")
    return VoxelEnv(
        playable_task(task, "voxel"), (frame_size[0], frame_size[1]), Look(texture_pack, interface)
    )


def replay(
    task: str,
    seed: int,
    actions: "np.ndarray",
    frame_size: tuple[int, int] = VIDEO_SIZE,
    only: "np.ndarray | None" = None,
    world: "VoxelWorld | None" = None,
) -> Iterator["np.ndarray"]:
    """The frames that these actions were taken on, or those of the steps in `only`.

    Every frame is drawn into the same buffer, so copy any that must outlive the next. They are
    played in the seed's world, unless one is given.
    """
    import numpy as np

    from worlds.actions import Action
    from worlds.voxel.camera import Camera
    from worlds.voxel.scenarios import starting_world

    world = world or starting_world(playable_task(task, "voxel").name, seed)
    camera = Camera(frame_size)
    frame = np.empty(camera.shape, np.uint8)
    wanted = range(len(actions)) if only is None else set(only.tolist())
    for step, action in enumerate(actions[: max(wanted, default=-1) + 1].tolist()):
        if step in wanted:
            camera.render(world, frame)
            yield frame
        world.step(Action(*action))

"""MakeWaterfall: pour water that falls, and stop facing it: the taller and sooner, the better."""

import math

import numpy as np

from worlds.judges.judge import Judge
from worlds.playthrough import Ending, Verdict
from worlds.voxel.blocks import SOLID, WET, Block
from worlds.voxel.body import Body
from worlds.voxel.grid import HEIGHT, SIZE, Grid, Point, Position, cast_ray, nearest_offset
from worlds.voxel.world import VoxelWorld

LEAST_DROP = 3  # blocks of sheer fall
FRAME = (35.0, 28.0)  # degrees from the crosshair, across and up, within which it is looked at
VIEWING = (3.0, 32.0)  # blocks away
LEAST_IN_VIEW = 0.4  # of the fall

MADE_SCORE = 2.0
FACING_SCORE = 2.5
HEIGHT_SCORE, GRAND_DROP = 2.0, 10  # in full for a fall of this many blocks
PICTURE_SCORE = 1.5
SPEED_SCORE = 2.0
_SEARCHED = 24  # blocks around each pouring
_CHECK_EVERY = 10


def falls_near(grid: Grid, poured: list[Position]) -> list[np.ndarray]:
    """Each high enough column of falling water, the tallest first, as its middles [blocks, 3]."""
    falls = []
    for x, _, z in poured:
        across, along = (np.arange(at - _SEARCHED, at + _SEARCHED + 1) % SIZE for at in (x, z))
        near = grid.blocks.reshape(SIZE, SIZE, HEIGHT)[np.ix_(across, along)]
        # No column starts or ends with water, so the edges pair up.
        edges = np.flatnonzero(np.diff(near.ravel() == Block.FALLING_WATER)) + 1
        for start, stop in edges.reshape(-1, 2)[edges[1::2] - edges[::2] >= LEAST_DROP]:
            rows, columns, levels = np.unravel_index(np.arange(start, stop), near.shape)
            falls.append(np.stack([across[rows], levels, along[columns]], axis=1) + 0.5)
    return sorted(falls, key=len, reverse=True)


def offsets_from(eye: Point, points: np.ndarray) -> np.ndarray:
    offsets: np.ndarray = nearest_offset(points - eye)
    return offsets


def in_sight(grid: Grid, eye: Point, offsets: np.ndarray) -> np.ndarray:
    """Whether nothing solid hides each of the points at these offsets [n, 3]."""
    return np.array(
        [not cast_ray(grid.blocks, eye, tuple(o), 1.0, SOLID).found for o in offsets.tolist()]
    )


def share_in_view(grid: Grid, body: Body, fall: np.ndarray) -> float:
    offsets = offsets_from(body.eye, fall)
    x, y, z = offsets.T
    across = (np.degrees(np.arctan2(-x, z)) - body.yaw + 180) % 360 - 180
    up = np.degrees(np.arctan2(y, np.hypot(x, z))) + body.pitch
    framed = (np.abs(across) < FRAME[0]) & (np.abs(up) < FRAME[1])
    distance = math.hypot(x[0], z[0])
    return float(np.mean(framed & in_sight(grid, body.eye, offsets))) * (
        VIEWING[0] <= distance <= VIEWING[1]
    )


class WaterfallJudge(Judge):
    def __init__(self, world: VoxelWorld, max_steps: int) -> None:
        super().__init__(world, max_steps)
        self._poured: list[Position] = []  # where the player's water still lies
        self._made_at: int | None = None

    def watch(self, step: int) -> None:
        super().watch(step)
        landscape = self.world.landscape
        if deed := self.world.hands.deed:
            poured = dict.fromkeys([*self._poured, deed.position])
            self._poured = [at for at in poured if landscape.block_at(at) == Block.WATER]
        moving = step % _CHECK_EVERY == 0 and not landscape.water.settled
        if moving and self._made_at is None and falls_near(self.world.grid, self._poured):
            self._made_at = step
            self.scores[step] += MADE_SCORE

    def verdict(self, ending: Ending, steps: int) -> Verdict:
        world, falls = self.world, falls_near(self.world.grid, self._poured)
        views = [(len(fall), share_in_view(world.grid, world.body, fall)) for fall in falls]
        # A stream may fall several times. The one that counts is the tallest that is in view.
        drop, in_view = max(
            views, key=lambda view: (view[1] >= LEAST_IN_VIEW, view), default=(0, 0.0)
        )
        made = bool(falls)
        facing = in_view >= LEAST_IN_VIEW and not WET[world.eye_block]
        success = facing and ending == Ending.FINISHED
        last = MADE_SCORE * (made - (self._made_at is not None))
        last += HEIGHT_SCORE * min(drop / GRAND_DROP, 1)
        last += success * (
            FACING_SCORE + PICTURE_SCORE * in_view + SPEED_SCORE * self.time_left(steps)
        )
        rubric = {"made_waterfall": made, "facing_waterfall": facing}
        return self.conclude(steps, success, rubric, {"drop": drop, "share_in_view": in_view}, last)

"""The voxel world as a Gymnasium environment with MineRL's spaces."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from worlds.actions import KEYS, from_minerl
from worlds.playthrough import Ending
from worlds.seeds import MAX_SEED
from worlds.tasks import STEPS_PER_SECOND, TaskSpec
from worlds.voxel.camera import Camera
from worlds.voxel.game import Game
from worlds.voxel.inventory import SLOTS
from worlds.voxel.items import ITEM_NAMES
from worlds.voxel.looks import Look
from worlds.voxel.world import MAX_TURN

Observation = dict[str, Any]


class VoxelEnv(gymnasium.Env[Observation, dict[str, Any]]):
    """The last step's `info` has the `ending`, the judge's `verdict` and the `milestones`."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": STEPS_PER_SECOND}
    render_mode = "rgb_array"

    def __init__(self, task: TaskSpec, frame_size: tuple[int, int], look: Look) -> None:
        self._task = task
        self._camera = Camera(frame_size, look)
        self._game: Game | None = None
        camera = spaces.Box(-MAX_TURN, MAX_TURN, (2,), np.float32)
        self.action_space = spaces.Dict({"camera": camera, **{k: spaces.Discrete(2) for k in KEYS}})
        shown: dict[str, spaces.Space[Any]] = {
            "pov": spaces.Box(0, 255, self._camera.shape, np.uint8)
        }
        if task.rewarded:
            counts = {item: spaces.Box(0, SLOTS * 64, (), np.int32) for item in ITEM_NAMES}
            shown["inventory"] = spaces.Dict(dict(counts))
        self.observation_space = spaces.Dict(shown)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self._game = Game(
            self._task, int(self.np_random.integers(MAX_SEED)) if seed is None else seed
        )
        return self._game.observe(self._camera), {}

    def step(self, action: dict[str, Any]) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        game = self._game
        if game is None or game.ending:
            raise gymnasium.error.ResetNeeded("No episode is under way. Call reset() first.")
        game.step(from_minerl(action))
        info: dict[str, Any] = {}
        if game.ending:
            play = game.playthrough([])
            info = {"ending": play.ending, "verdict": play.verdict, "milestones": play.milestones}
        truncated = game.ending == Ending.TIME_LIMIT
        return (
            game.observe(self._camera),
            game.reward,
            bool(info) and not truncated,
            truncated,
            info,
        )

    def render(self) -> Any:
        if self._game is None:
            raise gymnasium.error.ResetNeeded("There is nothing to see yet. Call reset() first.")
        return self._game.observe(self._camera)["pov"]

"""What a spectator is shown after every step of an episode, whoever plays and wherever."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from worlds.minerl.game import MineRLGame
from worlds.playthrough import OptionSpan
from worlds.tasks import VIDEO_SIZE

if TYPE_CHECKING:
    from worlds.voxel.game import Game
    from worlds.voxel.looks import Look


class Sight(NamedTuple):
    """It holds only until the spectator returns."""

    game: "Game | MineRLGame"
    option: OptionSpan | None  # the running one
    look: "Look"

    def frame(self) -> np.ndarray:
        """At the video's size. Nothing is drawn unless this is called."""
        from worlds.voxel.camera import Camera

        game = self.game
        if isinstance(game, MineRLGame):
            return np.array(game.observation["pov"])
        frame: np.ndarray = game.observe(Camera(VIDEO_SIZE, self.look))["pov"]
        return frame


OnStep = Callable[[Sight], object]  # called from any thread that plays

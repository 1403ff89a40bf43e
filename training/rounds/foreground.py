"""Sees an improvement through in this process, with no server or broker."""

import time
from collections.abc import Callable

from jobs.crew import work_through
from training.rounds.models import Improvement
from training.rounds.stages import advance
from training.rounds.standing import Standing, standing_of
from worlds.errors import UserError
from worlds.minerl.settings import GameSettings

LOOK_AGAIN = 1.0  # seconds, while people rate


def see_through(improvement: Improvement, watch: Callable[[Standing], None]) -> Improvement:
    """Return once it is done. Workers that happen to be running share the work."""
    while (improvement := advance(improvement.pk)).running:
        standing = standing_of(improvement)
        watch(standing)
        if standing.job:
            # Any other job uses all cores by itself.
            filmed = standing.job.kind == "rollout"
            work_through(
                {"rounds": standing.round.pk},
                lambda *_: watch(standing_of(improvement)),
                GameSettings.from_environment().games if filmed else 1,
            )
        elif standing.awaited:
            time.sleep(LOOK_AGAIN)
    if improvement.state != Improvement.State.DONE:
        raise UserError(improvement.error or f"{improvement} was stopped.")
    return improvement

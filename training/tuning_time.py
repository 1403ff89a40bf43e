"""How long a tuning will take, at the pace of the last one like it. Loads no torch."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Sum

from agent.outside.team import is_team
from jobs.crew import cores
from jobs.models import Run, State
from jobs.waits import roughly
from rewardmodel.models import find_reward_model
from training.stored_episodes import stored_episodes
from trajectories.catalogue import find_policy
from trajectories.checkpoints import checkpoint_path
from trajectories.models import Episode

# Steps a second until this installation has measured its own.
_FIRST_GUESS = {
    "voxel stored": 8_000.0,
    "minerl stored": 600.0,
    "voxel agent": 1_100.0,  # on each core
    "voxel team": 150.0,
    "minerl agent": 20.0,
    "minerl team": 15.0,
}
_STARTING = 5.0  # seconds
_MEASURABLE = 10.0  # seconds; a shorter stretch is mostly starting up
_RUNS_CONSULTED = 20


@dataclass(frozen=True)
class Forecast:
    kinds: dict[str, str]  # of its "stored" and its "new" steps, as paces are named
    episodes: int  # stored
    steps: int  # new
    reading: float  # seconds
    playing: float

    @property
    def seconds(self) -> float:
        return _STARTING + self.reading + self.playing

    def share_done(self, episodes: int, steps: int) -> float:
        read = self.reading * min(episodes / max(self.episodes, 1), 1)
        return (read + self.playing * min(steps / max(self.steps, 1), 1)) / self.seconds

    def in_words(self, share: float = 1.0) -> str:
        return roughly(self.seconds * share)

    def sentence(self) -> str:
        work = [f"read {self.episodes:,} stored episodes"] * bool(self.episodes)
        work += [f"play {self.steps:,} steps"] * bool(self.steps)
        return f"It will {' and '.join(work)}, which should take {self.in_words()}."

    def measured(self, steps: dict[str, int], reading: float, playing: float) -> dict[str, float]:
        """The paces to leave in a run's result, for later forecasts."""
        spent = {"stored": reading, "new": playing}
        return {
            self.kinds[kind]: steps[kind] / seconds
            for kind, seconds in spent.items()
            if seconds >= _MEASURABLE and steps[kind]
        }


def forecast(settings: dict[str, Any]) -> Forecast:
    parent, world = find_policy(settings["policy"]), settings["world"]
    task = find_reward_model(settings["reward_model"]).task
    stored = stored_episodes(parent, task, world, settings["stored"])
    to_read = Episode.objects.filter(pk__in=stored).aggregate(sum=Sum("steps"))["sum"] or 0
    player = "team" if is_team(checkpoint_path(parent)) else "agent"
    kinds = {"stored": f"{world} stored", "new": f"{world} {player}"}

    paces = _FIRST_GUESS | {"voxel agent": _FIRST_GUESS["voxel agent"] * cores() ** 0.7}
    done = Run.objects.filter(kind="tune_planner", state=State.DONE).order_by("-pk")
    for measured in reversed(done.values_list("result__pace", flat=True)[:_RUNS_CONSULTED]):
        paces |= measured or {}
    reading, playing = to_read / paces[kinds["stored"]], settings["steps"] / paces[kinds["new"]]
    return Forecast(kinds, len(stored), settings["steps"], reading, playing)

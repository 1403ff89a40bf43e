"""How much of an ablation is left, and how long it will take at this installation's pace."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from jobs.models import Run, State
from jobs.waits import roughly
from training.ablation.grid import Step, steps_of
from training.ablation.models import SharedRun
from training.ablation.plan import Plan
from training.cloning_orders import PRACTICE
from worlds.seeds import parse_seeds
from worlds.tasks import TASKS

# Work a second on one core, until runs of the kind have been timed here.
_FIRST_GUESS = {
    "demonstrate": 5_000.0,
    "pretrain": 1_400.0,
    "untaught": 1.0,
    "train_flat": 800.0,
    "train_hierarchy": 700.0,
    "evaluate": 1_100.0,
}
_SHOWN = 2_000  # steps of a demonstration, roughly
_MEASURABLE = 20.0  # seconds; a shorter run is mostly starting up
_CONSULTED = 200  # runs


@dataclass(frozen=True)
class Forecast:
    runs: int
    done: int
    progress: float
    seconds: float  # of one core, for what is left

    def sentence(self, cores: int) -> str:
        if self.done == self.runs:
            return f"All of its {self.runs:,} runs are done."
        kept = f", of which {self.done:,} are done and kept" if self.done else ""
        shared = f", or {roughly(self.seconds / cores)} on {cores} cores" if cores > 1 else ""
        return (
            f"It has {self.runs:,} runs{kept}. What is left should take "
            f"{roughly(self.seconds)} of one core{shared}."
        )


def work_of(step: Step, plan: Plan) -> float:
    """Steps played or lessons learned. The paces make up for what this gets wrong."""
    asked = step.asked
    if step.kind == "demonstrate":
        return plan.episodes * _SHOWN
    if step.kind == "pretrain":
        practice = PRACTICE * plan.episodes if asked["practice"] is None else asked["practice"]
        return float((1 + plan.epochs) * (plan.episodes * _SHOWN / 2 + practice))
    if step.kind == "evaluate":
        limit = asked["episode_steps"] or TASKS[asked["task"]].max_steps
        return len(parse_seeds(plan.unseen)) * limit
    return float(asked.get("steps", 1))


def forecast(plan: Plan, runs: Mapping[str, Run]) -> Forecast:
    paces, steps = _paces(), steps_of(plan)
    seconds = {step.key: work_of(step, plan) / paces[step.kind] for step in steps}
    done = sum(run.state == State.DONE for run in runs.values())
    total = sum(seconds.values())
    spent = sum(seconds[key] * run.progress for key, run in runs.items())
    return Forecast(len(steps), done, spent / total, total - spent)


def _paces() -> dict[str, float]:
    work, seconds = defaultdict[str, float](float), defaultdict[str, float](float)
    finished = SharedRun.objects.filter(run__state=State.DONE).select_related("run")
    for shared in finished.defer("run__result").order_by("-pk")[:_CONSULTED]:
        if (taken := shared.run.seconds or 0) >= _MEASURABLE:
            work[shared.run.kind] += shared.work
            seconds[shared.run.kind] += taken
    return _FIRST_GUESS | {kind: work[kind] / seconds[kind] for kind in work}

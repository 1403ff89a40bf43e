"""The settings of a flat baseline, refused at once if it could not work. Loads no torch."""

from typing import Any

from training.algorithms.rewarded.settings import MotorSettings, Schedule
from training.rewarded.orders import manifest_of, rewarded_settings
from trajectories.catalogue import find_policy
from trajectories.models import Policy
from worlds.errors import UserError

# A2C takes one step on all that was just played, so it has to stop and learn more often.
ALGORITHMS = {
    "ppo": (Schedule(), MotorSettings()),
    "a2c": (Schedule(rounds=32), MotorSettings(epochs=1, batch=4_096, clip=None)),
}
HELP = {
    "kl_weight": "The pull to the frozen clone, in rewards a nat. 0 switches it off.",
    "learning_rate": "The policy's, at the start. It falls to nothing.",
}


def flat_settings(
    *,
    algorithm: str = "ppo",
    kl_weight: float | None = None,
    learning_rate: float | None = None,
    **shared: Any,
) -> dict[str, Any]:
    """The `shared` ones are those of `rewarded_settings`."""
    settings = rewarded_settings(**shared)
    if manifest_of(parent := find_policy(settings["policy"]), settings["task"]).levels > 1:
        twin_settings(parent, settings["task"])
    if algorithm not in ALGORITHMS:
        raise UserError(f"There is no algorithm {algorithm[:40]!r}. There are: ppo, a2c.")
    usual = ALGORITHMS[algorithm][1]
    pull = usual.kl_weight if kl_weight is None else kl_weight
    rate = usual.rate if learning_rate is None else learning_rate
    if not 0 <= pull <= 100:
        raise UserError("The KL weight must be 0 to 100.")
    if not 0 < rate <= 0.1:
        raise UserError("The learning rate must be above 0 and at most 0.1.")
    return settings | {"algorithm": algorithm, "kl_weight": pull, "learning_rate": rate}


def twin_settings(clone: Policy, task: str) -> dict[str, Any]:
    """Those of the cloning that made this policy, for one level and this one task."""
    run = clone.run
    if run is None or run.kind != "pretrain" or task not in run.settings["tasks"]:
        raise UserError(
            f"The policy {clone.name!r} is not flat, and no cloning on {task} here made it. "
            f"Make a flat one first: pretrain --levels 1 --task {task}."
        )
    return dict(run.settings, name=f"{clone.name[:60]}-flat-{task}", tasks=[task], levels=1)

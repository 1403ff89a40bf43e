"""The settings of hierarchical reinforcement learning, refused at once if they could not work."""

from collections.abc import Sequence
from typing import Any

from agent.memory import LONGEST_OPTION, TICK
from training.algorithms.hierarchy.switches import known_switches
from training.rewarded.orders import manifest_of, rewarded_settings
from trajectories.catalogue import find_policy
from worlds.errors import UserError

FIXED_LENGTH = "Give every option this length, in training and in play, and learn no terminations."


def hierarchy_settings(
    *, without: Sequence[str] = (), option_steps: int | None = None, **shared: Any
) -> dict[str, Any]:
    """The `shared` ones are those of `rewarded_settings`."""
    settings = rewarded_settings(**shared)
    parent = find_policy(settings["policy"])
    if manifest_of(parent, settings["task"]).levels == 1:
        raise UserError(f"The policy {parent.name!r} has one level. Train it with train_flat.")
    if option_steps and option_steps not in range(TICK, LONGEST_OPTION + 1, TICK):
        raise UserError(f"An option lasts a multiple of {TICK} steps, up to {LONGEST_OPTION}.")
    return settings | {"without": known_switches(without), "option_steps": option_steps or None}

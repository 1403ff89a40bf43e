"""The mechanisms that a run can do without. Loads no torch."""

from collections.abc import Iterable

from worlds.errors import UserError

SWITCHES = {
    "planner_gradient": "The planner's policy gradient",
    "entropy": "The planner's entropy bonus",
    "option_values": "A value for each option (Option-Critic)",
    "terminations": "Learned terminations (Option-Critic)",
    "correction": "Off-policy correction of replayed options (HIRO)",
    "soft_actor": "The skills' soft actor-critic",
    "td_lambda": "TD(λ) in the skills' critics",
    "target_networks": "Target networks",
    "distributional": "Distributional values",
    "directions": "Directional goals (FeUdal)",
    "hindsight": "Hindsight actions and goals (HAC)",
    "subgoal_testing": "Subgoal testing (HAC)",
    "priorities": "Prioritised replay of successful terminations",
    "curiosity": "Curiosity",
    "motor_tuning": "Fine-tuning of the motor policy",
    "goal_reward": "The motor policy's dense reward for its goal",
    "ruts": "Trying everything when stuck in a rut",
    "clone_pull": "The pull of every level to its clone",
}


def known_switches(names: Iterable[str]) -> list[str]:
    """Each once, in the order above."""
    asked = {name.strip().lower().replace("-", "_") for name in names}
    if unknown := sorted(asked - SWITCHES.keys()):
        raise UserError(
            f"There is no mechanism {unknown[0][:40]!r}. There are: {', '.join(SWITCHES)}."
        )
    return [name for name in SWITCHES if name in asked]

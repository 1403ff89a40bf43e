"""The numbers that hierarchical and flat runs share. Loads no torch."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Schedule:
    seats: int = 16  # episodes under way at once
    rounds: int = 128  # steps of each between two lessons
    warming: float = 0.1  # the share of the run in which only the critics learn
    longest_warming: int = 40_000  # steps


@dataclass(frozen=True)
class MotorSettings:
    """PPO's. With no `clip` and one epoch they are A2C's. Weights are in rewards a step."""

    discount: float = 0.99
    trace: float = 0.9  # GAE's lambda
    rate: float = 1e-4
    critic_rate: float = 1e-3
    epochs: int = 2
    batch: int = 512
    clip: float | None = 0.2
    kl_weight: float = 0.02  # the pull to the clone
    rut_weight: float = 0.005  # in a rut, the pull to trying everything
    entropy_weight: float = 0.0

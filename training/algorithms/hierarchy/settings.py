"""The numbers of hierarchical reinforcement learning. Loads no torch.

Weights are in rewards, of which a log is worth 1. Times are in ticks, of four steps each.
"""

from dataclasses import dataclass, field

from training.algorithms.rewarded.settings import MotorSettings, Schedule


@dataclass(frozen=True)
class PlannerSettings:
    discount: float = 0.98
    trace: float = 0.9
    rate: float = 2e-4
    clip: float = 0.2
    entropy_weight: float = 0.005
    kl_weight: float = 0.1
    rut_weight: float = 0.02  # for its choices, and for terminations
    deliberation: float = 0.01  # what it costs to end an option and ask the planner
    ending_kl_weight: float = 0.2
    candidates: int = 2  # choices that are drawn to stand in for a replayed one
    replay_weight: float = 0.5  # of replayed options in the critic's loss, beside fresh ones


@dataclass(frozen=True)
class SkillSettings:
    discount: float = 0.96
    trace: float = 0.8
    rate: float = 1e-4
    entropy_weight: float = 0.002  # SAC's temperature
    kl_weight: float = 0.3
    quantiles: int = 16
    following: float = 0.1  # the share of the way that a target network goes at each update
    horizon: int = 4  # over which a direction is followed
    direction_weight: float = 0.02
    hindsight: float = 0.25  # the share of replayed windows that get the direction really taken
    testing: float = 0.1  # the share of goals that are tested
    tolerance: float = 0.4  # by which a goal may be missed, in any of its dimensions
    miss_penalty: float = 0.1
    curiosity: float = 0.001  # all that curiosity may pay, for each step of the run's budget


@dataclass(frozen=True)
class ReplaySettings:
    capacity: int = 25_000
    window: int = 8
    windows: int = 32  # in a batch
    success_priority: float = 4.0  # of what led to a successful termination; the rest has 1


@dataclass(frozen=True)
class HierarchySettings:
    without: frozenset[str] = frozenset()  # of the SWITCHES
    option_steps: int = 0  # how long every option lasts, if the skills are not to say
    updates: int = 4  # of the two upper levels, in each lesson
    critic_rate: float = 1e-3
    goal_weight: float = 0.02  # of the motor policy's distance from its goal
    schedule: Schedule = field(default_factory=Schedule)
    planner: PlannerSettings = field(default_factory=PlannerSettings)
    skills: SkillSettings = field(default_factory=SkillSettings)
    replay: ReplaySettings = field(default_factory=ReplaySettings)
    motor: MotorSettings = field(default_factory=MotorSettings)

    def pulls(self, to_clone: float, to_any: float) -> tuple[float, float]:
        """The weights of the pulls out of a rut and in one, less what is switched off."""
        return to_clone * self.uses("clone_pull"), to_any * self.uses("ruts")

    def uses(self, switch: str) -> bool:
        return switch not in self.without

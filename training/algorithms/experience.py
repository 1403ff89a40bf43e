"""An episode as the planner's learner may know it: its decisions and their learned rewards."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from agent.acting import Decision
from agent.tables import AgentPlay
from agent.threads import one_thread
from rewardmodel.ensemble import Scores, per_step
from rewardmodel.features import STRIDE
from rewardmodel.reward import Reward


@dataclass(frozen=True)
class Experience:
    decisions: list[Decision]
    durations: np.ndarray  # [decisions] in steps
    rewards: np.ndarray  # [decisions]; their sum is the episode's return
    stop_values: np.ndarray  # [decisions], what finishing there would have paid


def decision_rewards(
    scores: Scores, starts: Sequence[int], steps: int, horizon: int, pessimism: float
) -> tuple[np.ndarray, np.ndarray]:
    """Each decision's part of the return, and what finishing instead would have paid.

    The last decision also gets the time that is spent in the ending.
    """
    playing, endings = (s.mean(0) - pessimism * s.std(0) for s in (scores.rows, scores.endings))
    rewards = np.add.reduceat(per_step(playing, steps), starts)
    rewards[-1] += (horizon - steps) * endings[-1]
    at = np.array(starts)
    rows = np.where(at == steps - 1, -1, at // STRIDE)
    return rewards / horizon, (horizon - at) * endings[rows] / horizon


@one_thread()
def experience_of(play: AgentPlay, horizon: int, reward: Reward, pessimism: float) -> Experience:
    actions, starts = play.playthrough.actions, [each.span.start for each in play.decisions]
    scores = reward.score(play.glimpses, actions, len(actions))
    paid = decision_rewards(scores, starts, len(actions), scores.horizon, pessimism)
    return Experience(play.decisions, np.diff(starts, append=len(actions)), *paid)

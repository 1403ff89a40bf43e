"""The motor policy's dense reward: how near it came to each goal that the skills set."""

import numpy as np


def goal_rewards(rows: np.ndarray) -> np.ndarray:
    """[n], paid at each tick's last step. They add up to 0, so no episode gains by its length."""
    firsts = np.flatnonzero(rows["age"] == 0)
    ticks, lasts = rows[firsts[:-1]], firsts[1:] - 1
    distances = np.linalg.norm(ticks["goal"] - ticks["achieved"], axis=1)[ticks["acted"]]
    rewards = np.zeros(len(rows), np.float32)
    rewards[lasts[ticks["acted"]]] = distances.mean() - distances
    return rewards

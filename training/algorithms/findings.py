"""Which of the planner's habits the policy gradient is sure about.

A few hundred episodes cannot steer a whole network, and every needless change turns episodes that
would have tied with the parent's into coin tosses. So habits are taken up one at a time, the surest
first, for as long as their gradient stands out from both the episodes' luck and the ensemble's
disagreement. This is forward selection on the natural gradient.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from training.algorithms.experience import Experience, Menu

VIEW_COMPONENTS = 12
MOST_FINDINGS = 24
_FEWEST_CONTRASTS = 2.0  # the Fisher information below which a choice has hardly been tried
_SCEPTICISM = np.array([2, 10, 10])  # by the kind of occasion: a plain habit is the likelier
_RARE = 1e-3  # a value that is never likelier than this is left alone


@dataclass(frozen=True)
class Occasions:
    """When a habit may apply: always, after an option, by the time used, or by what is in view."""

    from_cues: np.ndarray  # [cues, occasions]
    names: list[str]
    kinds: np.ndarray  # [occasions]: 0 always, 1 after an option, 2 a matter of degree

    @classmethod
    def of(cls, cues: np.ndarray, menu: Menu) -> "Occasions":
        cues, time = cues.astype(np.float32), menu.time_cue
        unit, mean = np.eye(cues.shape[1]), cues.mean(axis=0)
        always, ended = unit[:, :time].sum(axis=1), np.flatnonzero(mean[:time])
        view = (cues - mean)[:, time + 1 :]
        components = np.linalg.eigh(view.T @ view)[1][:, ::-1][:, :VIEW_COMPONENTS]
        degrees = np.column_stack([unit[:, time], unit[:, time + 1 :] @ components])
        degrees -= np.outer(always, mean @ degrees)
        degrees /= (cues @ degrees).std(axis=0) + 1e-3
        before = ["at the start", *(f"after {option}" for option in menu.options)]
        names = ["", *(before[cue] for cue in ended), "as time goes on"]
        names += ["depending on the view"] * components.shape[1]
        kinds = np.repeat([0, 1, 2], [1, len(ended), degrees.shape[1]])
        return cls(np.column_stack([always, unit[:, ended], degrees]), names, kinds)


@dataclass(frozen=True)
class Findings:
    """One entry for each habit that was taken up."""

    occasion: np.ndarray
    value: np.ndarray
    advantage: np.ndarray  # of choosing that value on that occasion
    sureness: np.ndarray  # 0 to 1; one half where the gradient only just stands out
    deviations: np.ndarray  # by how many it does


def find_habits(
    played: Experience, menu: Menu, occasions: Occasions, gradient: np.ndarray, doubt: float
) -> Findings:
    """`gradient` is [decisions, values, 1 + members]. The last finding may be a doubtful one."""
    chances, on = np.exp(played.offered.astype(float)), played.cues @ occasions.from_cues
    values = _candidates(chances, menu)
    fisher = _fisher(on, chances, menu, values)
    seeds = np.unique(played.seed, return_inverse=True)[1]
    rows = np.split(np.argsort(seeds, kind="stable"), np.cumsum(np.bincount(seeds))[:-1])
    by_seed = np.array([(on[each].T @ gradient[each][:, values, 0]).ravel() for each in rows])
    by_member = np.tensordot(on, gradient[:, values, 1:], (0, 0)).reshape(len(fisher), -1).T
    bars = doubt * _bars(np.diag(fisher), occasions, values >= len(menu.options))

    left, evidence = fisher.copy(), np.vstack([by_seed, by_member])
    taken: dict[int, float] = {}
    while len(taken) < min(MOST_FINDINGS, len(fisher)):
        luck, members = evidence[: len(rows)], evidence[len(rows) :]
        noise = np.sqrt(np.square(luck).sum(axis=0) + members.var(axis=0) + 1e-12)
        tried = np.clip(np.diag(left) / _FEWEST_CONTRASTS, 0, 1)
        deviations = tried * np.abs(luck.sum(axis=0)) / noise
        deviations[list(taken)] = -np.inf
        best = int(np.argmax(deviations - bars))
        taken[best] = deviations[best]
        if deviations[best] < bars[best]:
            break
        # What this habit explains is no evidence for any other.
        shared = left[best] / left[best, best]
        evidence = evidence - np.outer(evidence[:, best], shared)
        left = left - np.outer(left[:, best], shared)

    found, stood_out = np.array(list(taken)), np.array(list(taken.values()))
    damped = fisher[np.ix_(found, found)] + np.eye(len(found))
    advantage = np.linalg.solve(damped, by_seed.sum(axis=0)[found])
    occasion, value = np.divmod(found, len(values))
    sureness = expit(6 * (stood_out - bars[found]))
    return Findings(occasion, values[value], advantage, sureness, stood_out)


def _candidates(chances: np.ndarray, menu: Menu) -> np.ndarray:
    """A manner's first value is left out: to shift all the others is to shift it."""
    usable = chances.max(axis=0) > _RARE
    usable[[span.start for span in menu.spans[1:]]] = False
    return np.flatnonzero(usable)


def _fisher(on: np.ndarray, chances: np.ndarray, menu: Menu, values: np.ndarray) -> np.ndarray:
    """[habits, habits], a habit being an occasion and one of the values."""
    choice = np.searchsorted([span.stop for span in menu.spans], values, side="right")
    # A manner matters only if the episode goes on.
    counts = np.where(choice == 0, 1, 1 - chances[:, menu.finish, None])
    fisher = np.zeros((on.shape[1], len(values)) * 2)
    for a, b in np.argwhere(choice[:, None] == choice):
        weight = counts[:, a] * chances[:, values[a]] * ((a == b) - chances[:, values[b]])
        fisher[:, a, :, b] = on.T @ (on * weight[:, None])
    return fisher.reshape(on.shape[1] * len(values), -1)


def _bars(information: np.ndarray, occasions: Occasions, manner: np.ndarray) -> np.ndarray:
    """The deviations that chance alone would reach among so many habits of the same family."""
    families = (2 * occasions.kinds[:, None] + manner).ravel()
    sizes = np.bincount(families, information >= _FEWEST_CONTRASTS)
    rivals = _SCEPTICISM[families // 2] * np.maximum(sizes[families], 1)
    return np.asarray(np.sqrt(2 * np.log(rivals)))

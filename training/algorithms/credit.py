"""The credit that each of the planner's decisions gets for an episode's learned return.

What is maximised is the chance that raters prefer the episode to another, as the reward model sees
it. Unlike the return itself, that does not let a rare failure drown every difference in style.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from training.algorithms.experience import Experience, Menu
from training.algorithms.policy_gradient import advantages

_QUANTILES = (np.arange(64) + 0.5) / 64
_FOLDS = 5
_RIDGE = 3.0  # episodes' worth of belief that a feature tells the critic nothing


@dataclass(frozen=True)
class CreditSettings:
    pessimism: float = 1.0  # ensemble deviations taken off the return
    softness: float = 0.5  # of the returns' deviation: a gap that is preferred with odds of e
    credit_steps: float = 100.0  # after this long, a later surprise counts 1/e for a decision


@dataclass(frozen=True)
class Gradient:
    """The last axis has the pessimistic return first, then each member's own."""

    logits: np.ndarray  # [decisions, values, 1 + members]
    going_on: (
        np.ndarray
    )  # [decisions, 1 + members]: what it gained over finishing; 0 if it finished


def credit(played: Experience, menu: Menu, view: np.ndarray, settings: CreditSettings) -> Gradient:
    """`view` [decisions, few] is what the critic is shown of the pictures."""
    won, if_finished = _preferred(played, menu, settings)
    chances, went_on = np.exp(played.offered.astype(float)), played.chosen[:, 0] != menu.finish
    stops = chances[:, menu.finish, None]
    expected = _critic(_features(played, menu, view, won, if_finished), won, went_on, played.seed)

    # What finishing pays is known at every decision, so the luck of that draw is no surprise.
    last = np.append(np.diff(played.episode) > 0, True)
    values = stops * if_finished + (1 - stops) * expected
    after = np.where(last[:, None], won, np.roll(values, -1, axis=0))
    carried = np.exp(-played.durations / settings.credit_steps) * ~last
    gaps = advantages((after - expected) * went_on[:, None], carried)
    going_on = (expected + gaps - if_finished) * went_on[:, None]

    given = chances.copy()  # that it goes on
    given[:, menu.finish] = 0
    given[:, menu.spans[0]] /= given[:, menu.spans[0]].sum(axis=1, keepdims=True) + 1e-12
    which = (menu.taken(played.chosen) - given) * went_on[:, None]
    logits = which[..., None] * gaps[:, None] + (given - chances)[..., None] * going_on[:, None]
    return Gradient(logits, going_on)


def _preferred(
    played: Experience, menu: Menu, settings: CreditSettings
) -> tuple[np.ndarray, np.ndarray]:
    """The episode's chance to be preferred, and that had it finished at each decision."""
    # Finishing is scored on a picture up to half a second old, which would bias it. Where the
    # episode did finish, the error is known.
    finished = played.chosen[:, 0] == menu.finish
    stale = (played.returns - played.if_finished)[finished].sum(axis=0) / max(finished.sum(), 1)
    returns, if_finished = (
        np.column_stack([each.mean(axis=1) - settings.pessimism * each.std(axis=1), each])
        for each in (played.returns.astype(float), played.if_finished + stale.astype(float))
    )
    rivals = np.quantile(returns[played.firsts], _QUANTILES, axis=0)
    scale = settings.softness * rivals.std(axis=0) + 1e-3
    won, stopped = (
        sum(expit((each - rival) / scale) for rival in rivals) / len(rivals)
        for each in (returns, if_finished)
    )
    return np.asarray(won), np.asarray(stopped)


def _features(
    played: Experience, menu: Menu, view: np.ndarray, won: np.ndarray, if_finished: np.ndarray
) -> np.ndarray:
    """The parent's own chances stand for the state: it was cloned to know what comes next."""
    time = played.cues[:, menu.time_cue].astype(float)
    late = np.searchsorted(np.sort(time), time)[:, None] / len(time)
    ended, chances = played.cues[:, : menu.time_cue], np.exp(played.offered)
    state = np.column_stack([np.ones(len(time)), ended, chances, if_finished[:, 0]])
    state = state[:, state.any(axis=0)]
    siblings = _siblings(played, won[:, 0])[:, None]
    return np.column_stack([state, state * late, late**2, siblings, siblings * late, view / 8])


def _siblings(played: Experience, won: np.ndarray) -> np.ndarray:
    """How far above even the other episodes of each decision's seed came out."""
    own, seeds = won[played.firsts] - 0.5, np.unique(played.seed, return_inverse=True)[1]
    group = seeds[played.firsts]
    others = (np.bincount(group, own)[group] - own) / np.bincount(group)[group]
    return np.asarray(others[played.episode])


def _critic(
    features: np.ndarray, won: np.ndarray, went_on: np.ndarray, seeds: np.ndarray
) -> np.ndarray:
    """What going on leads to, by ridge regressions that have not seen the decision's own seed."""
    folds = np.unique(seeds, return_inverse=True)[1] % _FOLDS
    expected = np.zeros_like(won)
    for fold in range(_FOLDS):
        others = went_on & (folds != fold)
        seen = features[others]
        gram = seen.T @ seen + _RIDGE * np.eye(seen.shape[1])
        weights = np.linalg.solve(gram, seen.T @ (won[others] - 0.5))
        expected[folds == fold] = 0.5 + features[folds == fold] @ weights
    return expected

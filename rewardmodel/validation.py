"""How good a reward model is, by fits that never saw the seeds that they are tested on."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from random import Random
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import rankdata

from raters.statistics.binomial import binomial_interval
from rewardmodel.ensemble import Ensemble, win_chance
from rewardmodel.fitting import FitSettings, fit
from rewardmodel.opinions import Opinion
from rewardmodel.summaries import Span, Summaries

FOLDS = 5
FEWEST = 5  # decided judgments to test on, or to learn from: an accuracy on fewer says nothing
_ENOUGH_TESTED = 1_000  # past which no more folds are fitted
_SHARES = (1, 1 / 2, 1 / 4, 1 / 8)  # of a fold's judgments, for accuracy against their number
_FEWEST_IN_SHARE = 20
_CONFIDENCES = (0.6, 0.7, 0.8, 0.9)  # the edges of the calibration's bins
_DISPUTES = 12
_SCATTERED = 300  # clips in the plot of worth against length

Fold = tuple[list[Opinion], list[int]]  # what is learned from, and which opinions are held out


class Guesses(NamedTuple):
    """About decided opinions."""

    gap: np.ndarray  # the winner's worth less the loser's
    chance: np.ndarray  # that the winner would win

    @property
    def right(self) -> np.ndarray:
        return np.heaviside(self.gap, 0.5)


def guess(ensemble: Ensemble, summaries: Summaries, opinions: Sequence[Opinion]) -> Guesses:
    won = summaries.of([each.winner for each in opinions])
    lost = summaries.of([each.loser for each in opinions])
    chances = win_chance(ensemble.grades(won), ensemble.grades(lost), FitSettings.slip_chance)
    gaps = ensemble.worth(won) - ensemble.worth(lost)
    return Guesses(gaps.mean(axis=0), chances.mean(dim=1).numpy())


def folds(
    opinions: Sequence[Opinion], priors: Sequence[Opinion], sittings: Mapping[int, str], seed: int
) -> Iterator[Fold]:
    """Each sitting is held out once. A pair with one clip held out is used for neither purpose."""
    names = sorted(set(sittings.values()))
    Random(seed).shuffle(names)
    fold_of = {name: place % FOLDS for place, name in enumerate(names)}
    everything = [*opinions, *priors]
    homes = [{fold_of[sittings[clip.episode]] for clip in each.clips} for each in everything]
    for fold in range(FOLDS):
        learned = [each for each, home in zip(everything, homes, strict=True) if fold not in home]
        tested = [at for at, each in enumerate(opinions) if homes[at] == {fold} and each.decided]
        if tested and sum(each.weight > 0 for each in learned) >= FEWEST:
            yield learned, tested


def cross_validate(
    summaries: Summaries,
    opinions: Sequence[Opinion],
    splits: Iterator[Fold],
    seed: int,
    report: Callable[[float], None],
) -> dict[str, Any]:
    """Accuracy, calibration, accuracy against judgments, and the opinions most disputed."""
    chosen: list[Fold] = []
    tested: list[int] = []
    while len(tested) < _ENOUGH_TESTED and (fold := next(splits, None)):
        chosen.append(fold)
        tested += fold[1]
    if len(tested) < FEWEST:
        return {}
    sizes = [sum(each.weight > 0 for each in learned) for learned, _ in chosen]
    shares = [share for share in _SHARES if share == 1 or share * min(sizes) >= _FEWEST_IN_SHARE]
    made: dict[float, list[Guesses]] = defaultdict(list)
    for number, (learned, held_out) in enumerate(chosen):
        shuffled = Random(seed).sample([each for each in learned if each.weight > 0], sizes[number])
        for share in shares:
            report((number + 1 - share) / len(chosen))
            ensemble = fit(summaries, shuffled[: round(share * len(shuffled))], FitSettings(), seed)
            made[share].append(guess(ensemble, summaries, [opinions[at] for at in held_out]))
    pooled = {share: Guesses(*np.concatenate(made[share], axis=1)) for share in shares}
    # Several raters on one pair are not that many trials.
    pairs = len({opinions[at].clips for at in tested})
    whole = pooled[1]
    return {
        "held_out": len(tested),
        "accuracy": _share(whole.right.mean(), pairs),
        "curve": [
            {
                "judgments": round(share * np.mean(sizes)),
                **_share(pooled[share].right.mean(), pairs),
            }
            for share in reversed(shares)
        ],
        "calibration": _calibration(whole.chance, pairs / len(tested)),
        "longer_wins": _longer_wins([opinions[at] for at in tested], whole.right),
        "disputes": [
            {"opinion": tested[at], "chance": round(float(whole.chance[at]), 3)}
            for at in np.argsort(whole.chance, kind="stable")[:_DISPUTES]
            if whole.chance[at] < 0.5
        ],
    }


def agreement(opinions: Sequence[Opinion]) -> dict[str, float] | None:
    """How often two raters who both named a winner of one pair named the same one."""
    votes: dict[frozenset[Span], Counter[Span]] = defaultdict(Counter)
    for opinion in opinions:
        if opinion.decided:
            votes[frozenset(opinion.clips)][opinion.winner] += 1
    alike = [
        sum(math.comb(count, 2) for count in tally.values()) / math.comb(tally.total(), 2)
        for tally in votes.values()
        if tally.total() > 1
    ]
    if len(alike) < FEWEST:
        return None
    share = float(np.mean(alike))
    # Two raters who are each right with chance p agree with chance p^2 + (1 - p)^2.
    return _share(share, len(alike)) | {"ceiling": (1 + math.sqrt(max(2 * share - 1, 0))) / 2}


def against_length(
    ensemble: Ensemble, summaries: Summaries, opinions: Sequence[Opinion]
) -> dict[str, Any] | None:
    """Spearman's correlation of the clips' worth with their length, and a sample of them."""
    clips = list(dict.fromkeys(clip for each in opinions for clip in each.clips))
    worth = ensemble.worth(summaries.of(clips)).mean(axis=0)
    steps = np.array([clip.steps for clip in clips])
    if not np.ptp(steps) or not np.ptp(worth):
        return None
    every = math.ceil(len(clips) / _SCATTERED)
    return {
        "correlation": round(float(np.corrcoef(rankdata(steps), rankdata(worth))[0, 1]), 3),
        "clips": [[int(n), round(float(w), 2)] for n, w in zip(steps, worth, strict=True)][::every],
    }


def _share(share: float, trials: float) -> dict[str, float]:
    low, high = binomial_interval(float(share) * trials, trials)
    return {"share": float(share), "low": low, "high": high, "pairs": round(trials)}


def _calibration(chances: np.ndarray, distinct: float) -> list[dict[str, float]]:
    """For each band of confidence: what it said of its favourite, and how often that one won."""
    said = np.maximum(chances, 1 - chances)
    bands = np.digitize(said, _CONFIDENCES)
    return [
        {
            "said": float(said[within].mean()),
            **_share(np.mean(chances[within] > 0.5), max(within.sum() * distinct, 1)),
        }
        for within in (bands == band for band in np.unique(bands))
    ]


def _longer_wins(opinions: Sequence[Opinion], right: np.ndarray) -> dict[str, float] | None:
    """The share of unequal pairs in which raters chose the longer clip, and the model did."""
    gaps = np.array([each.winner.steps - each.loser.steps for each in opinions])
    if np.count_nonzero(gaps) < FEWEST:
        return None
    by_model = np.where(gaps > 0, right, 1 - right)[gaps != 0]
    return {"raters": float(np.mean(gaps[gaps != 0] > 0)), "model": float(by_model.mean())}

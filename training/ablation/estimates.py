"""Means over training seeds, with 95% intervals."""

import math
from collections.abc import Sequence
from statistics import fmean, stdev
from typing import TypedDict

from raters.statistics.binomial import binomial_interval


class Estimate(TypedDict):
    mean: float
    low: float | None  # None with one seed, which says nothing of how runs differ
    high: float | None
    seeds: int


def estimate(values: Sequence[float], least: float = 0.0, most: float = math.inf) -> Estimate:
    """Student's interval, cut to what is possible."""
    from scipy.special import stdtrit

    mean, count = fmean(values), len(values)
    if count == 1:
        return Estimate(mean=mean, low=None, high=None, seeds=1)
    half = float(stdtrit(count - 1, 0.975)) * stdev(values) / math.sqrt(count)
    return Estimate(
        mean=mean, low=max(mean - half, least), high=min(mean + half, most), seeds=count
    )


def success(rates: Sequence[float], episodes: int) -> Estimate:
    """Never narrower than the luck of all these `episodes`, even if the seeds happen to agree."""
    found = estimate(rates, most=1.0)
    if found["low"] is not None and found["high"] is not None:
        low, high = binomial_interval(found["mean"] * episodes, episodes)
        found["low"], found["high"] = min(found["low"], low), max(found["high"], high)
    return found


def gap(first: Estimate, second: Estimate) -> Estimate:
    """`first` less `second`, with the interval that theirs give if they are independent (MOVER)."""
    mean, seeds = first["mean"] - second["mean"], min(first["seeds"], second["seeds"])
    if first["low"] is None or first["high"] is None:
        return Estimate(mean=mean, low=None, high=None, seeds=seeds)
    if second["low"] is None or second["high"] is None:
        return Estimate(mean=mean, low=None, high=None, seeds=seeds)
    down = math.hypot(first["mean"] - first["low"], second["high"] - second["mean"])
    up = math.hypot(first["high"] - first["mean"], second["mean"] - second["low"])
    return Estimate(mean=mean, low=mean - down, high=mean + up, seeds=seeds)


def sign(difference: Estimate) -> int:
    """0 unless its whole interval lies on one side of nothing."""
    return int((difference["low"] or 0) > 0) - int((difference["high"] or 0) < 0)

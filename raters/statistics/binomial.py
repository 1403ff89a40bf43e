"""An interval for a share of independent trials."""

from math import sqrt
from statistics import NormalDist


def binomial_interval(successes: float, trials: float, level: float = 0.95) -> tuple[float, float]:
    """Wilson's interval for the chance of success. With no trials it is all of 0..1."""
    if trials == 0:
        return 0.0, 1.0
    z = NormalDist().inv_cdf((1 + level) / 2)
    centre = (successes + z * z / 2) / (trials + z * z)
    half = z * sqrt(successes * (trials - successes) / trials + z * z / 4) / (trials + z * z)
    return (
        0.0 if successes == 0 else centre - half,
        1.0 if successes == trials else centre + half,
    )

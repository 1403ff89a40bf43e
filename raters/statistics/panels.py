"""What kinds of rater there are, and which mixes of them a panel may be.

The mix is learned from the answers. A panel of equally careful raters is then ranked as the plain
fit would rank it, and pays almost nothing for the protection that a mixed panel needs.
"""

from itertools import product
from typing import TYPE_CHECKING

import numpy as np

from raters.statistics.comparisons import Floats

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# No slope is negative: a contrary rater is ignored rather than reversed, so that a minority cannot
# turn the ranking upside down.
_LOG_SLOPES = np.array([-1.2, -0.8, -0.5, -0.25, 0, 0.25, 0.5, 0.8, 1.2])
_BIASES = np.array([-5, -2.5, -1.3, -0.8, -0.5, -0.25, 0, 0.25, 0.5, 0.8, 1.3, 2.5, 5])
SLOPES = np.r_[0, np.exp(_LOG_SLOPES)].repeat(len(_BIASES))  # [kinds]
BIASES = np.tile(_BIASES, len(_LOG_SLOPES) + 1)  # [kinds]
# How much of an attentive, even-handed rater's answer each kind's is worth.
WORTH = np.minimum(SLOPES, 1) * (1 - np.tanh(BIASES / 2) ** 2)

# Each choice with its prior weight.
_CARELESS_SHARES = {0.003: 8, 0.05: 2, 0.15: 1, 0.35: 1}
_SLOPE_SPREADS = {0.05: 6, 0.2: 3, 0.35: 1.5, 0.55: 0.5}
_BIAS_SPREADS = {0.05: 3, 0.2: 3, 0.4: 2, 0.8: 1}


def _bell(points: Floats, spread: float) -> Floats:
    mass = np.exp(-((points / spread) ** 2) / 2) * np.gradient(points)
    return mass / mass.sum()


def _panel(careless: float, slope_spread: float, bias_spread: float) -> Floats:
    """[kinds] chance of each kind of rater. The careless may lean to a side by any amount."""
    attentive = np.outer(_bell(_LOG_SLOPES, slope_spread), _bell(_BIASES, bias_spread))
    return np.r_[np.full(len(_BIASES), careless / len(_BIASES)), (1 - careless) * attentive.ravel()]


_CHOICES = (_CARELESS_SHARES, _SLOPE_SPREADS, _BIAS_SPREADS)
_PANELS = np.array([_panel(*choice) for choice in product(*_CHOICES)])  # [panels, kinds]
_LOG_PRIOR = np.log(list(product(*(choice.values() for choice in _CHOICES)))).sum(axis=1)


def kind_logits(gaps: Floats) -> Floats:
    """[cells, kinds] log-odds that each kind of rater picks the left, which leads by `gaps`."""
    return gaps[:, None] * SLOPES + BIASES


def rater_beliefs(won: "csr_array", shown: "csr_array", logits: Floats) -> Floats:
    """[raters, kinds] chance that each rater is of each kind.

    `shown` [raters, cells] counts their answers, and `won` those that went to the left side.
    """
    log_likelihood = won @ logits - shown @ np.logaddexp(0, logits)
    likelihood = np.exp(log_likelihood - log_likelihood.max(axis=1, keepdims=True))
    by_panel = likelihood @ _PANELS.T + 1e-300  # [raters, panels]
    evidence = np.log(by_panel).sum(axis=0) + _LOG_PRIOR
    panel = np.exp(evidence - evidence.max())
    return likelihood * ((panel / panel.sum() / by_panel) @ _PANELS)

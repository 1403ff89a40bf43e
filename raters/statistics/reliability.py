"""Each rater's reliability and side bias, judged against the ranking and against other raters.

The ranking alone says nothing of a rater when the policies are level, or when there is only one.
What others answered about the very same clips still does.
"""

import numpy as np
from numpy.typing import NDArray

from raters.statistics.bradley_terry import rater_fit
from raters.statistics.comparisons import Codes, Comparisons, Floats
from raters.statistics.newton import sigmoid
from raters.statistics.panels import BIASES, WORTH, kind_logits, rater_beliefs

# How many other opinions the ranking's forecast may be worth. The answers choose among these.
RANKING_WEIGHTS = (0.25, 0.5, 1, 2, 4, 8, 16, 1e6)
ROUNDS = 3
GAP_STEP = 0.1  # forecasts are rounded to this, in log-odds, so that equal ones share their work


def reliability_and_bias(
    data: Comparisons, item: Codes, flipped: NDArray[np.bool_]
) -> tuple[Floats, Floats]:
    """Two arrays [raters]: 0..1, and log-odds towards the left.

    `item` [judgments] says which are about the same two clips, and `flipped` which of those saw
    them the other way round.
    """
    from scipy.sparse import csr_array

    fit = rater_fit(data)
    ranked = sigmoid(fit.scores[data.left] - fit.scores[data.right])
    own = np.unique(item * len(fit.bias) + data.rater, return_inverse=True)[1]
    lean = np.where(flipped, 0.5 - data.outcome, data.outcome - 0.5)

    def of_others(values: Floats) -> Floats:
        return np.subtract(
            np.bincount(item, values)[item], np.bincount(own, values)[own], dtype=float
        )

    def fitness(chance: Floats) -> float:
        return float(
            trust @ (data.outcome * np.log(chance) + (1 - data.outcome) * np.log1p(-chance))
        )

    reliability = fit.reliability
    for _ in range(ROUNDS):
        trust = reliability[data.rater]
        opinions = of_others(trust)
        for_left = opinions / 2 + np.where(flipped, -1, 1) * of_others(trust * lean)
        forecasts = ((k * ranked + for_left) / (k + opinions) for k in RANKING_WEIGHTS)
        chance = max((forecast.clip(1e-3, 1 - 1e-3) for forecast in forecasts), key=fitness)
        steps, cell = np.unique(
            np.round(np.log(chance / (1 - chance)) / GAP_STEP), return_inverse=True
        )
        shown = csr_array((np.ones(len(data)), (data.rater, cell)))
        won = csr_array((data.outcome, (data.rater, cell)))
        belief = rater_beliefs(won, shown, kind_logits(steps * GAP_STEP))
        reliability = (belief @ WORTH).clip(0, 1)
    return reliability, belief @ BIASES

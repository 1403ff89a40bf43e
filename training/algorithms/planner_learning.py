"""The planner's leanings, fitted afresh to all the episodes that a tuning has seen."""

from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor

from agent.threads import one_thread
from training.algorithms.credit import CreditSettings, credit
from training.algorithms.experience import Experience, Menu
from training.algorithms.findings import Findings, Occasions, find_habits
from training.algorithms.policy_gradient import divergence, entropy, expectation

_UPDATES = 120
_NOTICEABLE = 0.1  # logits


@dataclass(frozen=True)
class LearningSettings:
    """The weights are per decision, in chance to be preferred."""

    credit: CreditSettings = field(default_factory=CreditSettings)
    kl_weight: float = 0.002  # pull towards the parent planner
    entropy_weight: float = 0.0002
    reach: float = 4.0  # logits by which one habit may shift a choice
    doubt: float = 1.0  # times the deviations by which a habit's gradient must stand out


@dataclass(frozen=True)
class Lesson:
    leanings: np.ndarray  # [cues, values], to be added to the parent's
    changes: list[str]  # in words, the surest first
    divergence: float  # from the parent, in nats a decision
    entropy: float


@one_thread()
def learn(played: Experience, menu: Menu, settings: LearningSettings) -> Lesson:
    occasions = Occasions.of(played.cues, menu)
    on = played.cues @ occasions.from_cues
    gradient = credit(played, menu, on[:, occasions.kinds == 2], settings.credit)
    found = find_habits(played, menu, occasions, gradient.logits, settings.doubt)

    applies, shifts = on[:, found.occasion], np.eye(len(menu.values))[found.value]
    worth = (applies * found.advantage) @ shifts
    worth[:, menu.finish] += _unforeseen(played, menu, worth, gradient.going_on[:, 0])
    applying, shifting, paying = (torch.tensor(each) for each in (applies, shifts, worth))
    parent = _normalised(torch.tensor(played.offered - played.shifts).double(), menu)
    reach = torch.tensor(settings.reach * found.sureness)

    free = torch.zeros(len(reach), dtype=torch.float64, requires_grad=True)
    optimiser = torch.optim.Adam([free], 0.05)
    for _ in range(_UPDATES):
        choices = _normalised(parent + (applying * reach * free.tanh()) @ shifting, menu)
        gain = expectation(choices, paying)
        drift, spread = divergence(choices, parent), entropy(choices)
        optimiser.zero_grad()
        (settings.kl_weight * drift - settings.entropy_weight * spread - gain).backward()
        optimiser.step()

    weights = (reach * free.detach().tanh()).numpy()
    leanings = (occasions.from_cues[:, found.occasion] * weights) @ shifts
    changes = _in_words(found, weights, occasions, menu)
    return Lesson(leanings.astype(np.float32), changes, drift.item(), spread.item())


def _unforeseen(
    played: Experience, menu: Menu, worth: np.ndarray, going_on: np.ndarray
) -> np.ndarray:
    """What finishing was really worth beyond the findings' guess, where it is seldom chosen.

    Without this, a lesson such as "finish sooner" would spread to places where the task is undone.
    """
    options = menu.spans[0]
    chances = np.exp(played.offered[:, options])
    stops, went_on = chances[:, menu.finish], played.chosen[:, 0] != menu.finish
    goes = np.maximum(1 - stops, 0.5)
    others = ((chances * worth[:, options]).sum(axis=1) - stops * worth[:, menu.finish]) / goes
    missed = others - going_on - worth[:, menu.finish]
    return np.where(went_on & (stops < 0.5), missed / goes, 0.0)


def _normalised(logits: Tensor, menu: Menu) -> Tensor:
    return torch.cat([logits[:, span].log_softmax(dim=1) for span in menu.spans], dim=1)


def _in_words(found: Findings, weights: np.ndarray, occasions: Occasions, menu: Menu) -> list[str]:
    changes = []
    for habit in np.flatnonzero((found.sureness >= 0.5) & (np.abs(weights) >= _NOTICEABLE)):
        when, what = occasions.names[found.occasion[habit]], menu.values[found.value[habit]]
        way = "More" if weights[habit] > 0 else "Less"
        way = "More or less" if when == "depending on the view" else way
        size = f"{weights[habit]:+.1f} logits, {found.deviations[habit]:.1f} standard errors"
        changes.append(f"{way} {what} {when}".strip() + f" ({size})")
    return changes

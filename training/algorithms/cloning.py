"""Behaviour cloning of all three levels at once, from lessons on a shelf."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from agent.choices import Choices, draw, log_chance
from agent.goals import GOAL
from agent.hierarchy import Agent
from agent.intent import Intent
from agent.levels import pool_options
from agent.memory import NO_OPTION, TICK
from agent.planner import Situations
from training.algorithms.descent import Descent, mixed_precision
from training.algorithms.lessons import FORESEEN, UNKNOWN
from training.algorithms.shelf import Shelf
from worlds.playthrough import FINISH

_CHECKED = 8  # held-out batches behind each point of a curve
_WEIGHTS = {"skills": 0.2, "termination": 4.0, "planner": 0.3, "foresight": 0.25, "harm": 2.0}


@dataclass(frozen=True)
class CloningSettings:
    batch: int = 192
    learning_rate: float = 2e-3  # at the top of its one cycle
    weight_decay: float = 0.05
    endings: float = 5.0  # how many times more often a decision of the planner is shown
    balance: float = 0.35  # at 0 options are shown as often as they come, and at 1 all alike
    recency: float = 1.5  # the newest lot is shown this much more than the first
    device: str = "cpu"


@dataclass(frozen=True)
class Batch:
    rows: np.ndarray  # LESSON
    now: Tensor
    earlier: Tensor


class Cloner(nn.Module):
    """The agent, with the heads that only its training needs."""

    emphasis: Tensor

    def __init__(self, agent: Agent, settings: CloningSettings) -> None:
        super().__init__()
        self.agent, self._settings, sizes = agent, settings, agent.manifest.sizes
        self.foresight = nn.Sequential(
            nn.Linear(sizes.features, sizes.hidden),
            nn.GELU(),
            Choices(sizes.hidden, tuple(FORESEEN.values())[1:]),
        )
        # The share of the lessons that each task gets, in any unit.
        self.register_buffer("emphasis", torch.ones(len(agent.manifest.tasks)))
        self.to(settings.device)
        self.descent = Descent(self.parameters(), settings.learning_rate, settings.weight_decay)

    def learn(
        self, shelf: Shelf, updates: range, total: int, rng: np.random.Generator
    ) -> Iterator[int]:
        """Make these of the `total` updates, giving the number of each."""
        self.to(self._settings.device).train()
        rows = shelf.rows
        self._allow(rows)
        for update, places in zip(updates, self.draws(shelf, len(updates), rng), strict=True):
            self.update(self.batch(rows[places], shelf), (update + 0.5) / total, rng)
            yield update
        self.eval()

    def draws(self, shelf: Shelf, batches: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
        """The places of each batch's rows."""
        cumulative = np.cumsum(self._chances(shelf))
        for _ in range(batches):
            yield np.searchsorted(cumulative, rng.random(self._settings.batch) * cumulative[-1])

    def update(self, batch: Batch, done: float, rng: np.random.Generator) -> None:
        losses = self.losses(batch, rng)
        total = torch.stack([_WEIGHTS.get(name, 1.0) * loss for name, loss in losses.items()])
        self.descent.step(total.sum(), done)

    @torch.no_grad()
    def held_out_losses(self, shelf: Shelf) -> dict[str, float]:
        """In nats, but for the value's squared error. Empty if nothing is held out."""
        rows, rng = shelf.rows, np.random.default_rng(0)
        if not len(held_out := np.flatnonzero(rows["held_out"])):
            return {}
        was_training, parts = self.training, rng.choice(held_out, (_CHECKED, self._settings.batch))
        self.eval()
        found = [self.losses(self.batch(rows[part], shelf), rng) for part in parts]
        self.train(was_training)
        return {name: float(np.mean([each[name].item() for each in found])) for name in found[0]}

    def batch(self, rows: np.ndarray, shelf: Shelf) -> Batch:
        now, earlier = (
            torch.from_numpy(shelf.frames(rows[name])).to(self._settings.device)
            for name in ("frame", "earlier_frame")
        )
        return Batch(rows, now, earlier)

    def losses(self, batch: Batch, rng: np.random.Generator) -> dict[str, Tensor]:
        agent, rows, tensor = self.agent, batch.rows, self._tensor
        with mixed_precision(self._settings.device):
            seen = agent.motor.see(batch.now, batch.earlier)
            features = agent.motor.belongings(
                seen, tensor(rows["interface"]), tensor(rows["items"])
            )
            return (
                self._acting(features, rows, rng)
                | (self._deciding(features, rows, rng) if agent.manifest.levels == 3 else {})
                | self._foreseeing(seen, features, tensor(rows["foreseen"]).long())
                | self._noticing(seen, tensor(rows["interface"][:, 1:2]).long())
            )

    def _acting(
        self, features: Tensor, rows: np.ndarray, rng: np.random.Generator
    ) -> dict[str, Tensor]:
        agent, tensor, intent = self.agent, self._tensor, self._intent(rows["intent"])
        goals, _, values = agent.skills(features, intent)
        # A goal known in hindsight gives the answer away. Half the time the motor policy gets the
        # skills' guess instead, as it will in play, so that it learns to use its own eyes too.
        dice = rng.random((2, *rows["goal"].shape))
        guesses = GOAL.within(draw(goals.detach(), dice[0]), dice[1])
        guessing = ~rows["coached"] & (rng.random(len(rows)) < 0.5)
        goal = tensor(np.where(guessing[:, None], guesses, rows["goal"]))
        controls = agent.motor(features, intent, goal, tensor(rows["step"] % TICK))
        acting = intent.option != agent.manifest.options.index(FINISH)
        losses = {
            "motor": -(log_chance(controls, tensor(rows["controls"]).long()) * acting).mean(),
            "skills": -(log_chance(goals, tensor(rows["goal_bins"]).long()) * acting).mean(),
            "value": (values - tensor(rows["value"])).square().mean(),
        }
        if agent.manifest.levels == 1:
            del losses["skills"]
        return losses

    def _deciding(
        self, features: Tensor, rows: np.ndarray, rng: np.random.Generator
    ) -> dict[str, Tensor]:
        agent, tensor = self.agent, self._tensor
        ticks = np.flatnonzero(rows["tick"])
        ended, before = tensor(rows["ended"][ticks]), self._intent(rows["before"][ticks])
        terminations = agent.skills(features[tensor(ticks)], before).termination
        unbiased = torch.where(tensor(rows["decides"][ticks]), 1 / self._settings.endings, 1.0)
        termination = -(log_chance(terminations, ended[:, None].long()) * unbiased).sum()

        # The planner also meets options that are not over, to carry on those that end by mistake.
        asked = np.flatnonzero(rows["decides"] | (rows["tick"] & (rng.random(len(rows)) < 0.25)))
        at = rows[asked]
        context = np.column_stack([at["before"]["context"], at["time_used"]])
        situations = Situations(
            features[tensor(asked)],
            tensor(at["task"]).long(),
            tensor(context),
            tensor(at["past_options"]).long(),
            tensor(at["past_outcomes"]),
        )
        planner = -log_chance(agent.planner(situations), tensor(at["choice"]).long()).sum()
        return {
            "termination": termination / max(len(ticks), 1),
            "planner": planner / max(len(asked), 1),
        }

    def _foreseeing(self, seen: Tensor, features: Tensor, truths: Tensor) -> dict[str, Tensor]:
        """Facts and coming events. Where nothing says what is harmful, nothing is taken to be."""
        harm = log_chance(self.agent.motor.harm(seen), truths[:, :1].clamp(min=0))
        chances = self.foresight(features).gather(-1, truths[:, 1:, None].clamp(min=0))[..., 0]
        known = truths[:, 1:] != UNKNOWN
        return {"harm": -harm.mean(), "foresight": -(chances * known).sum(1).mean()}

    def _noticing(self, seen: Tensor, menus: Tensor) -> dict[str, Tensor]:
        tally = self.agent.motor.belongings.tally
        return {"menu": -log_chance(tally.menu_shown(seen), menus).mean()} if tally else {}

    def _chances(self, shelf: Shelf) -> np.ndarray:
        rows, settings = shelf.rows, self._settings
        options = rows["intent"]["option"]
        lots = np.diff([0, *(end for end, _ in shelf.ends)])
        chances = np.repeat(np.linspace(1, 1 + settings.recency, len(lots)), lots)
        chances *= np.bincount(options)[options] ** -settings.balance * ~rows["held_out"]
        chances *= np.where(rows["decides"], settings.endings, 1)
        totals = np.bincount(rows["task"], chances, len(self.emphasis)).clip(min=1e-9)
        shared: np.ndarray = chances * (self.emphasis.cpu().numpy() / totals)[rows["task"]]
        return shared

    def _allow(self, rows: np.ndarray) -> None:
        """Allow the keys of an option, the options of a task and the sequels that are shown."""
        allowed, offered = self.agent.motor.allowed, self.agent.planner.offered
        option, task, choice, controls = (
            self._tensor(column).long()
            for column in (rows["intent"]["option"], rows["task"], rows["choice"], rows["controls"])
        )
        allowed[option[:, None], torch.arange(controls.shape[1]), controls] = True
        allowed[:, :, 0] = allowed[:, -2:] = True  # doing nothing, and any move of the mouse
        offered[task, choice[:, 0]] = True
        before = self._tensor(rows["before"]["option"]).long() - NO_OPTION
        tick = self._tensor(rows["tick"])
        self.agent.planner.follows[before[tick], choice[tick, 0]] = True
        if self.agent.manifest.levels < 3:
            pool_options(self.agent.manifest, self.agent.planner, self.agent.motor, option.unique())

    def _intent(self, intents: np.ndarray) -> Intent:
        option, manner, context = (self._tensor(intents[name]) for name in Intent._fields)
        return Intent(option.long(), manner, context)

    def _tensor(self, values: np.ndarray) -> Tensor:
        return torch.from_numpy(values.copy()).to(self._settings.device)

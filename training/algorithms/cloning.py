"""Behaviour cloning: the motor policy and skills together, then the planner on their features."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from agent.choices import Choices, log_chance
from agent.hierarchy import Agent
from agent.planner import Situations
from training.algorithms.lessons import Lessons

Report = Callable[[float, dict[str, float]], None]  # the share done, and the curves' new points
_REPORTS = 40
_CHECKED = 4096  # held-out ticks behind each point of a curve


@dataclass(frozen=True)
class CloningSettings:
    epochs: float = 6.0
    batch: int = 128
    learning_rate: float = 2e-3  # at the top of its one cycle
    weight_decay: float = 0.05
    termination_weight: float = 2.0  # endings are rare, and the planner is asked only at them
    recognition_weight: float = 2.0  # naming the option from pixels alone shapes the features
    planner_epochs: int = 8
    device: str = "cpu"


def clone(
    agent: Agent, lessons: Lessons, settings: CloningSettings, seed: int, report: Report
) -> dict[str, float]:
    """Train all three levels in place, and return their held-out losses in nats."""
    rng = np.random.default_rng(seed)
    agent.to(settings.device)
    losses = _clone_lower_levels(agent, lessons, settings, rng, report)
    losses["planner"] = _clone_planner(agent, lessons, settings, rng)
    agent.cpu().eval()
    return losses


def _clone_lower_levels(
    agent: Agent,
    lessons: Lessons,
    settings: CloningSettings,
    rng: np.random.Generator,
    report: Report,
) -> dict[str, float]:
    manifest, held_out = agent.manifest, lessons.ticks["held_out"]
    recognition = Choices(manifest.sizes.features, (len(manifest.options),)).to(settings.device)
    trained = nn.ModuleList([agent.motor, agent.skills, recognition])
    weights = {
        "termination": settings.termination_weight,
        "recognition": settings.recognition_weight,
    }
    checked = rng.permutation(np.flatnonzero(held_out))[:_CHECKED]

    def losses_on(rows: np.ndarray) -> dict[str, Tensor]:
        tick = {name: _tensor(column[rows], settings) for name, column in lessons.ticks.items()}
        with _mixed_precision(settings.device):
            features = _features(agent, lessons, rows, settings)
            controls = agent.motor(features, tick["context"], tick["motor_goal"], tick["goal_age"])
            goals, _ = agent.skills(features, tick["context"], tick["option"], tick["manner"])
            before = (tick["context_before"], tick["option_before"], tick["manner_before"])
            _, terminations = agent.skills(features, *before)
            recognised = recognition(features)
        return {
            "motor": -log_chance(controls, tick["controls"]).mean(),
            "skills": -log_chance(goals, tick["goal_bins"]).mean(),
            "termination": -log_chance(terminations, tick["ended"][:, None]).mean(),
            "recognition": -log_chance(recognised, tick["option"][:, None]).mean(),
        }

    def loss_on(rows: np.ndarray) -> Tensor:
        return torch.stack([weights.get(k, 1.0) * v for k, v in losses_on(rows).items()]).sum()

    held_out_losses: dict[str, float] = {}
    for done in _descend(
        trained, loss_on, np.flatnonzero(~held_out), settings.epochs, settings, rng
    ):
        with torch.no_grad():
            held_out_losses = {name: loss.item() for name, loss in losses_on(checked).items()}
        report(done, held_out_losses)
    return held_out_losses


def _clone_planner(
    agent: Agent, lessons: Lessons, settings: CloningSettings, rng: np.random.Generator
) -> float:
    ticks = np.flatnonzero(lessons.ticks["decided"])
    with torch.no_grad():
        parts = np.array_split(ticks, math.ceil(len(ticks) / settings.batch))
        features = torch.cat([_features(agent, lessons, part, settings) for part in parts])
    situations = Situations.stack(features, lessons.situations)
    decisions = _tensor(lessons.ticks["decision"][ticks], settings)
    held_out = lessons.ticks["held_out"][ticks]

    def loss_on(rows: np.ndarray) -> Tensor:
        taken = _tensor(rows, settings)
        return -log_chance(agent.planner(situations.take(taken)), decisions[taken]).mean()

    rows = np.flatnonzero(~held_out)
    list(_descend(agent.planner, loss_on, rows, settings.planner_epochs, settings, rng))
    with torch.no_grad():
        return loss_on(np.flatnonzero(held_out)).item()


def _descend(
    network: nn.Module,
    loss_on: Callable[[np.ndarray], Tensor],
    rows: np.ndarray,
    epochs: float,
    settings: CloningSettings,
    rng: np.random.Generator,
) -> Iterator[float]:
    """Run one cycle of AdamW, pausing now and then, in eval mode, with the share that is done."""
    updates = math.ceil(epochs * len(rows) / settings.batch)
    order = np.concatenate([rng.permutation(rows) for _ in range(math.ceil(epochs))])
    optimiser = torch.optim.AdamW(
        network.parameters(), settings.learning_rate, weight_decay=settings.weight_decay, fused=True
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda update: min(20 * (update + 1) / updates, 1 - update / updates)
    )
    network.train()
    for update, batch in enumerate(np.array_split(order[: updates * settings.batch], updates), 1):
        optimiser.zero_grad()
        loss_on(batch).backward()
        optimiser.step()
        schedule.step()
        if update == updates or update % max(updates // _REPORTS, 50) == 0:
            network.eval()
            yield update / updates
            network.train(update < updates)


def _features(
    agent: Agent, lessons: Lessons, rows: np.ndarray, settings: CloningSettings
) -> Tensor:
    now, earlier = (
        lessons.frames[lessons.ticks[name][rows]] for name in ("frame", "earlier_frame")
    )
    return agent.motor.see(_tensor(now, settings), _tensor(earlier, settings))


def _tensor(values: np.ndarray, settings: CloningSettings) -> Tensor:
    return torch.from_numpy(values).to(settings.device)


def _mixed_precision(device: str) -> torch.autocast:
    """bfloat16 where the hardware has it. Emulated, it is many times slower than float32."""
    native = torch.cuda.is_bf16_supported(False) if device == "cuda" else _CPU_HAS_BFLOAT16
    return torch.autocast(device, torch.bfloat16, enabled=native)


_CPU_HAS_BFLOAT16 = bool(torch.cpu.get_capabilities().get("avx512_bf16"))

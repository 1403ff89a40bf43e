"""The agent's trail: from decisions just made, or rebuilt from a stored episode of its own."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from agent.acting import Decision
from agent.belongings import carried
from agent.goals import MANNER
from agent.hierarchy import Agent
from agent.memory import TICK, Memory
from agent.planner import Situation, Situations
from agent.trails import FramesAt, Trail, recorded_chances
from worlds.actions import Action
from worlds.playthrough import OptionSpan
from worlds.tasks import TaskSpec


def trail_of(agent: Agent, decisions: Sequence[Decision]) -> Trail:
    """The planner must still be the one that made them."""
    features = torch.from_numpy(np.array([decision.features for decision in decisions]))
    situations = [decision.situation for decision in decisions]
    return _trail(agent, [decision.span for decision in decisions], features, situations)


@torch.no_grad()
def recall(
    agent: Agent,
    task: TaskSpec,
    spans: Sequence[OptionSpan],
    actions: np.ndarray,
    frames_at: FramesAt,
) -> Trail:
    """Only the frames of its decisions are looked at, and no step is played."""
    memory, index, situations, interfaces = (
        Memory(task.max_steps),
        agent.task_index(task.name),
        [],
        [],
    )
    for _ in revisit(agent, memory, spans, actions):
        situations.append(Situation.of(index, memory))
        interfaces.append(memory.interface())

    starts = np.array([span.start for span in spans])
    steps, places = np.unique([starts, np.maximum(starts - TICK, 0)], return_inverse=True)
    frames = torch.from_numpy(np.array([frame.copy() for frame in frames_at(steps)]))
    items = torch.from_numpy(np.array([carried(None, agent.manifest.items)] * len(spans)))
    seen = agent.motor.see(*frames[places.reshape(2, -1)])
    features = agent.motor.belongings(seen, torch.tensor(interfaces, dtype=torch.float32), items)
    return _trail(agent, spans, features, situations)


def revisit(
    agent: Agent,
    memory: Memory,
    spans: Sequence[OptionSpan],
    actions: np.ndarray,
    menus: Sequence[bool] = (),
) -> Iterator[OptionSpan]:
    """Each decision, with the memory brought to where it was just before that.

    `menus` says at each step whether the agent saw one. Without it, the keys alone must tell.
    """
    for span in spans:
        for action in actions[memory.steps : span.start].tolist():
            if menus:
                memory.reckoning.see_menu(menus[memory.steps])
            memory.note(Action(*action))
        yield span
        option = agent.manifest.options.index(span.option)
        memory.begin(option, MANNER.vectors(np.array(span.manner)))


@torch.no_grad()
def _trail(
    agent: Agent, spans: Sequence[OptionSpan], features: Tensor, situations: Sequence[Situation]
) -> Trail:
    at, names = Situations.stack(features, situations), agent.manifest.options
    offered = agent.planner(at)[:, agent.planner.leanings.used].numpy()
    offered[:, : len(names)] = recorded_chances(spans, names)
    return Trail(
        starts=np.array([span.start for span in spans]),
        cues=agent.planner.leanings.cues(at).numpy(),
        chosen=np.array([[names.index(span.option), *span.manner] for span in spans]),
        offered=offered,
    )

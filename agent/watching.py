"""A checkpoint that plays from MineRL's observations, one episode at a time."""

from typing import Any

from agent.acting import Mind, act
from agent.hierarchy import Agent
from agent.trails import shrunk
from worlds.actions import Action
from worlds.playthrough import OptionSpan
from worlds.tasks import TaskSpec


class CheckpointPlayer:
    def __init__(self, agent: Agent, task: TaskSpec, seed: int) -> None:
        self._agent, self._mind = agent, Mind(agent, task, seed)

    @property
    def options(self) -> list[OptionSpan]:
        return [decision.span for decision in self._mind.decisions]

    @property
    def blocked(self) -> list[int]:
        return self._mind.conscience.blocked

    def act(self, observation: dict[str, Any]) -> Action:
        inventory = observation.get("inventory")
        return act(self._agent, [self._mind], shrunk(observation["pov"])[None], [inventory])[0]

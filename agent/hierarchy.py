"""The three levels as one agent."""

from pathlib import Path

import torch
from torch import nn

from agent.levels import drop_levels
from agent.manifest import Manifest, place_of
from agent.motor import Motor
from agent.planner import Planner
from agent.skills import Skills
from agent.specialists import OF_TASK, Levels
from agent.stored import MISMATCH, Stored, read_agents, write_agents
from agent.text_goals import TextGoals
from worlds.errors import UserError


class Agent(nn.Module):
    def __init__(self, manifest: Manifest) -> None:
        super().__init__()
        self.manifest = manifest
        self.planner = Planner(manifest.sizes, len(manifest.tasks), len(manifest.options))
        self.skills = Skills(manifest.sizes, len(manifest.options))
        self.motor = Motor(manifest.sizes, len(manifest.options), len(manifest.items))
        drop_levels(manifest, self.planner, self.skills, self.motor)
        self.motor.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.specialists: dict[str, Levels] = {}  # by task
        # The agents that play its checkpoint's other tasks. They are saved again as they were.
        self.earlier: list[Stored] = []
        self.later: list[Stored] = []
        if manifest.language:
            self.planner.text_goals = TextGoals(manifest, manifest.language)

    @classmethod
    def load(cls, path: Path, task: str = "") -> "Agent":
        """The checkpoint's agent for this task, or else its first."""
        stored = read_agents(path)
        place = place_of(task, [each.manifest for each in stored])
        agent = cls(stored[place].manifest)
        tensors = {name: torch.from_numpy(each) for name, each in stored[place].tensors.items()}
        agent.earlier, agent.later = stored[:place], stored[place + 1 :]
        try:
            agent._take(tensors)
        except RuntimeError as error:
            raise UserError(MISMATCH) from error
        if not all(tensor.float().isfinite().all() for tensor in tensors.values()):
            raise UserError("That checkpoint has weights that are not numbers.")
        return agent.eval()

    def save(self, path: Path) -> None:
        named = self.state_dict()
        for task, levels in self.specialists.items():
            named |= {name + OF_TASK + task: each for name, each in levels.tensors().items()}
        tensors = {name: each.detach().cpu().contiguous().numpy() for name, each in named.items()}
        write_agents([*self.earlier, Stored(self.manifest, tensors), *self.later], path)

    def _take(self, tensors: dict[str, torch.Tensor]) -> None:
        owned: dict[str, dict[str, torch.Tensor]] = {"": {}}
        for key, tensor in tensors.items():
            name, _, task = key.partition(OF_TASK)
            owned.setdefault(task, {})[name] = tensor
        self.load_state_dict(owned.pop(""))
        shared = Levels(self.skills, self.motor)
        self.specialists = {task: shared.holding(own) for task, own in owned.items()}

    def levels_for(self, task: int) -> Levels:
        """The skills and motor policy that play this task."""
        return self.specialists.get(self.manifest.tasks[task]) or Levels(self.skills, self.motor)

    def extended(self, manifest: Manifest) -> "Agent":
        """A copy to clone further, with fresh weights for new tasks and appended options and items.

        What tuning and reinforcement added is left behind: it would not fit what cloning makes.
        """
        grown, known = Agent(manifest), self.state_dict()
        by_task = ("planner.leanings.", "planner.task.", "planner.offered")
        left = by_task if manifest.levels == 3 else "planner."
        for name, tensor in grown.state_dict().items():
            if tensor.dtype == torch.bool:
                tensor.fill_(False)
            if name in known and not name.startswith(left):
                tensor[tuple(map(slice, known[name].shape))] = known[name]
        old, new = self.planner.task.weight.data, grown.planner.task.weight.data
        for task in set(manifest.tasks) & set(self.manifest.tasks):
            new[grown.task_index(task)] = old[self.task_index(task)]
        return grown

    def task_index(self, task: str) -> int:
        if task not in self.manifest.tasks:
            known = ", ".join(self.manifest.tasks)
            raise UserError(f"That policy has not learned {task}. It knows: {known}.")
        return self.manifest.tasks.index(task)

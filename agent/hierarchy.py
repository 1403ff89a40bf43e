"""The three levels as one agent, and as one safetensors file."""

from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import nn

from agent.levels import drop_levels
from agent.manifest import Manifest, read_manifest
from agent.motor import Motor
from agent.planner import Planner
from agent.skills import Skills
from agent.specialists import OF_TASK, Levels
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
        if manifest.language:
            self.planner.text_goals = TextGoals(manifest, manifest.language)

    @classmethod
    def load(cls, path: Path) -> "Agent":
        agent, tensors = cls(read_manifest(path)), load_file(path)
        try:
            agent._take(tensors)
        except RuntimeError as error:
            raise UserError("That checkpoint's tensors do not match its manifest.") from error
        if not all(tensor.float().isfinite().all() for tensor in tensors.values()):
            raise UserError("That checkpoint has weights that are not numbers.")
        return agent.eval()

    def save(self, path: Path) -> None:
        named = self.state_dict()
        for task, levels in self.specialists.items():
            named |= {name + OF_TASK + task: each for name, each in levels.tensors().items()}
        tensors = {name: tensor.detach().cpu().contiguous() for name, tensor in named.items()}
        save_file(tensors, path, self.manifest.metadata())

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
        """A copy to clone further, with fresh weights for what the manifest appends.

        What tuning and reinforcement added is left behind: it would not fit what cloning makes.
        """
        grown, known = Agent(manifest), self.state_dict()
        left = "planner.leanings." if manifest.levels == 3 else "planner."
        for name, tensor in grown.state_dict().items():
            if tensor.dtype == torch.bool:
                tensor.fill_(False)
            if name in known and not name.startswith(left):
                tensor[tuple(map(slice, known[name].shape))] = known[name]
        return grown

    def task_index(self, task: str) -> int:
        if task not in self.manifest.tasks:
            known = ", ".join(self.manifest.tasks)
            raise UserError(f"That policy has not learned {task}. It knows: {known}.")
        return self.manifest.tasks.index(task)

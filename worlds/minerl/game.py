"""A task being played in the real game: the steps, the reward and the ending."""

from typing import Any

import numpy as np

from worlds.actions import ACTION_DTYPE, BIT, Action, Key
from worlds.guests.guest import Guest
from worlds.milestones import MilestoneLedger
from worlds.minerl.settings import GameSettings
from worlds.playthrough import Ending, OptionSpan, Playthrough, Verdict
from worlds.tasks import TaskSpec


class MineRLGame:
    def __init__(self, guest: Guest, task: TaskSpec, seed: int, settings: GameSettings) -> None:
        self.guest, self.task, self.seed = guest, task, seed
        self.steps = 0
        self.ending: Ending | None = None
        self._step_seconds = settings.step_seconds
        self._actions = np.zeros(task.max_steps, ACTION_DTYPE)
        self._rewards = np.zeros(task.max_steps, np.float32)
        self.ledger = MilestoneLedger(task)
        self.observation: dict[str, Any] = guest.call(
            "reset", settings.launch_seconds, seed=int(seed)
        )

    def step(self, action: Action) -> None:
        # Keys travel as text, and Java can parse neither "True" nor "1.0".
        keys = {key: 1 if action.keys & bit else 0 for key, bit in BIT.items()}
        camera = [action.pitch, action.yaw]
        reply = self.guest.call("step", self._step_seconds, keys=keys, camera=camera)
        self.observation = reply["observation"]
        self._actions[self.steps] = action
        inventory = self.observation.get("inventory", {})
        self._rewards[self.steps] = self.ledger.pay(inventory, self.steps)
        self.steps += 1
        if reply["done"] or self.ledger.complete or self.steps == self.task.max_steps:
            self.ending = self._cause_of_ending(action)

    def playthrough(self, options: list[OptionSpan]) -> Playthrough:
        assert self.ending is not None
        actions, rewards = self._actions[: self.steps].copy(), self._rewards[: self.steps].copy()
        verdict = Verdict(self.ending == Ending.GOAL, {}, {"reward": float(rewards.sum())}, rewards)
        judged = verdict if self.task.rewarded else None
        return Playthrough(self.seed, actions, options, self.ending, judged, self.ledger.reached)

    def _cause_of_ending(self, action: Action) -> Ending:
        """MineRL says only `done`: its TimeLimit.truncated is false even on a time-out."""
        if self.ledger.complete:
            return Ending.GOAL
        if action.keys & Key.ESC and not self.task.rewarded:
            return Ending.FINISHED
        return Ending.TIME_LIMIT if self.steps == self.task.max_steps else Ending.DEATH

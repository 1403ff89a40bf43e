"""A planner whose options are frozen outside policies, and finish. It needs no torch.

It is linear in the same cues as the agent's leanings, with a coarse picture for the view. Before
any tuning it keeps to one member for a while, and finishes at a random time.
"""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file, save_file

from agent.manifest import PRESETS, Manifest, metadata_of, read_manifest
from agent.outside.player import SPARE_POLICY, OutsidePlayer, outside_player
from agent.outside.registry import OutsidePolicy, outside_policies
from agent.stored import MISMATCH
from agent.trails import FramesAt, Trail, recorded_chances, shrunk
from worlds.actions import Action, Key
from worlds.errors import UserError
from worlds.guests.spare import Spare
from worlds.playthrough import FINISH, OptionSpan
from worlds.tasks import TaskSpec

MEMBER = "outside:"  # starts the name of an option that is an outside policy
MOST_MEMBERS = 8
LONGEST_TURN, SHORTEST_TURN = 60, 10  # steps; a member cuts its turn short by pressing ESC
_LOYALTY = 3.0  # logits in favour of the member that is already playing
_GRID = 8  # cells a side
_VIEW = 3 * _GRID**2
_TENSOR = "planner.leanings.weights"
_SPARES = [SPARE_POLICY, *(Spare() for _ in range(MOST_MEMBERS - 1))]  # each stays loaded


@dataclass
class Team:
    manifest: Manifest
    weights: np.ndarray  # [cues, options]

    @classmethod
    def untuned(cls, members: Sequence[str], task: TaskSpec, world: str, made_by: str) -> "Team":
        count, options = len(members), (*(MEMBER + name for name in members), FINISH)
        logits = np.vstack([np.zeros(count), _LOYALTY * np.eye(count), np.zeros(count)])
        logits -= np.logaddexp.reduce(logits, axis=1, keepdims=True)
        # Episodes then last half the time limit on average, and show what most moments are worth.
        finishing = np.full((len(logits), 1), np.log(2 * LONGEST_TURN / task.max_steps))
        weights = np.vstack([np.hstack([logits, finishing]), np.zeros((1 + _VIEW, count + 1))])
        manifest = Manifest(world, (task.name,), options, PRESETS["tiny"], made_by)
        return cls(manifest, weights.astype(np.float32))

    @classmethod
    def load(cls, path: Path) -> "Team":
        manifest, weights = read_manifest(path), load_file(path).get(_TENSOR)
        count = len(manifest.options)
        laid_out = manifest.options[-1] == FINISH and len(member_names(manifest)) == count - 1
        if weights is None or weights.shape != (count + 2 + _VIEW, count) or not laid_out:
            raise UserError(MISMATCH)
        if not np.isfinite(weights).all():
            raise UserError("That checkpoint has weights that are not numbers.")
        return cls(manifest, weights)

    def save(self, path: Path) -> None:
        save_file({_TENSOR: self.weights}, path, metadata_of([self.manifest]))

    def cues(self, ended: str | None, time_used: float, frame: np.ndarray) -> np.ndarray:
        """`frame` is a small one."""
        last = [ended == option for option in (None, *self.manifest.options)]
        cells = frame.reshape(_GRID, len(frame) // _GRID, _GRID, -1, 3).mean(axis=(1, 3))
        return np.concatenate([last, [time_used], np.log1p(cells.ravel()) - 4], dtype=np.float32)

    def recall(self, task: TaskSpec, spans: Sequence[OptionSpan], frames_at: FramesAt) -> Trail:
        starts, names = np.array([span.start for span in spans]), self.manifest.options
        ended = [None, *(span.option for span in spans[:-1])]
        moments = zip(ended, starts / task.max_steps, frames_at(starts), strict=True)
        return Trail(
            starts=starts,
            cues=np.array([self.cues(*moment) for moment in moments]),
            chosen=np.array([[names.index(span.option)] for span in spans]),
            offered=recorded_chances(spans, names),
        )


class TeamPlayer:
    """Only the member at play is shown the game. The others keep their state until their turn."""

    def __init__(self, team: Team, members: list[OutsidePlayer], task: TaskSpec, seed: int) -> None:
        self.options: list[OptionSpan] = []
        self._team, self._members, self._limit = team, members, task.max_steps
        self._rng = np.random.default_rng([seed, 2])
        self._steps = self._due = self._option = 0

    def act(self, observation: dict[str, Any]) -> Action:
        if self._steps >= self._due:
            self._decide(observation["pov"])
        self._steps += 1
        if self._option == len(self._members):
            return Action(int(Key.ESC))
        action = self._members[self._option].act(observation)
        if action.keys & Key.ESC:
            self._due = self.options[-1].start + SHORTEST_TURN
        return action._replace(keys=action.keys & ~int(Key.ESC))

    def _decide(self, pov: np.ndarray) -> None:
        ended, names = (
            self.options[-1].option if self.options else None,
            self._team.manifest.options,
        )
        cues = self._team.cues(ended, self._steps / self._limit, shrunk(pov))
        logits = (cues @ self._team.weights).astype(float)
        chances = np.exp(logits - np.logaddexp.reduce(logits))
        self._option = int(self._rng.choice(len(names), p=chances))
        shares = dict(zip(names, chances.round(4).tolist(), strict=True))
        self.options.append(OptionSpan(self._steps, names[self._option], shares))
        self._due = self._steps + LONGEST_TURN


def member_names(manifest: Manifest) -> list[str]:
    """Empty unless it is a team's."""
    return [name.removeprefix(MEMBER) for name in manifest.options if name.startswith(MEMBER)]


def is_team(player: object) -> bool:
    return isinstance(player, Path) and bool(member_names(read_manifest(player)))


def members_of(manifest: Manifest) -> list[OutsidePolicy]:
    """A checkpoint holds only their names: what to run is this machine's to say."""
    names, registered = member_names(manifest), outside_policies()
    if len(names) > MOST_MEMBERS:
        raise UserError(f"A team has at most {MOST_MEMBERS} members.")
    if missing := [name for name in names if name not in registered]:
        raise UserError(
            f"The team's member {missing[0][:100]!r} is not registered on this machine."
        )
    return [registered[name] for name in names]


@contextmanager
def team_player(path: Path, task: TaskSpec, seed: int) -> Iterator[TeamPlayer]:
    team = Team.load(path)
    with ExitStack() as stack:
        members = [
            stack.enter_context(outside_player(member, task, seed, spare))
            for member, spare in zip(members_of(team.manifest), _SPARES, strict=False)
        ]
        yield TeamPlayer(team, members, task, seed)

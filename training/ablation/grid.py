"""The runs that a plan needs. Equal work has one key, in any cell and in any ablation."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from training.ablation.plan import VARIANTS, Goal, Plan
from worlds.seeds import parse_seeds

MOST_VIDEOS = 1_000  # of a task


@dataclass(frozen=True)
class Step:
    kind: str  # of run
    asked: dict[str, Any]  # its order's arguments, but for the names of policies
    seed: int
    stem: str  # of the name of the policy that it makes
    edition: tuple[int, ...]
    policy_from: "Step | None" = None
    after: "Step | None" = None  # which it waits for, and takes no policy from

    @cached_property
    def key(self) -> str:
        parent = self.policy_from and self.policy_from.key
        identity = json.dumps([self.kind, self.asked, self.seed, self.edition, parent])
        return hashlib.sha256(identity.encode()).hexdigest()

    @property
    def name(self) -> str:
        return f"{self.stem}-{self.seed}-{self.key[:6]}"

    @property
    def needs(self) -> list["Step"]:
        return [step for step in (self.after, self.policy_from) if step]

    def with_needs(self) -> Iterator["Step"]:
        for step in self.needs:
            yield from step.with_needs()
        yield self


@dataclass(frozen=True)
class Cell:
    goal: Goal
    variant: str
    seed: int
    before: Step  # the evaluation of its warm start
    training: Step
    after: Step  # the evaluation of what training made


def cells_of(plan: Plan) -> list[Cell]:
    return [
        _cell(plan, goal, variant, seed)
        for seed in parse_seeds(plan.seeds)
        for goal in plan.goals
        for variant in plan.variants
        if not plan.why_not(variant)
    ]


def steps_of(plan: Plan) -> list[Step]:
    """Each once, and after those that it needs."""
    ends = (end for cell in cells_of(plan) for end in (cell.before, cell.after))
    return list({step.key: step for end in ends for step in end.with_needs()}.values())


def cloning_of(plan: Plan, task: str) -> dict[str, Any]:
    sizes = {name: getattr(plan, name) for name in ("episodes", "practice", "epochs", "preset")}
    return {"task": [task], **sizes}


def _cell(plan: Plan, goal: Goal, name: str, seed: int) -> Cell:
    variant, start = VARIANTS[name], _warm_start(plan, goal.task, name, seed)
    played = {"task": goal.task, "until": goal.until, "episode_steps": goal.episode_steps}
    kind = "train_flat" if variant.levels == 1 else "train_hierarchy"
    asked = played | {"steps": plan.steps} | variant.training
    training = Step(kind, asked, seed, f"{goal.task}-{name}", start.edition, start)
    before, after = (
        Step("evaluate", played | {"seeds": plan.unseen}, 0, "", start.edition, made)
        for made in (start, training)
    )
    return Cell(goal, name, seed, before, training, after)


def _warm_start(plan: Plan, task: str, name: str, seed: int) -> Step:
    """As in VPT, the videos come first, and the demonstrations then fine-tune."""
    variant, cloning = VARIANTS[name], cloning_of(plan, task)
    edition, watched = (plan.edition, plan.voxel_version), None
    if plan.videos and variant.videos:
        videos = {"from_policy": [plan.videos], "episodes": MOST_VIDEOS, "practice": 0}
        labelled = (*edition, plan.latest_label)
        watched = Step("pretrain", cloning | videos, seed, f"{task}-videos", labelled)
    if watched and not variant.demonstrations:
        return watched
    # Clones that began together would each record the demonstrations.
    recorded = Step("demonstrate", {"task": [task], "episodes": plan.episodes}, 0, "", edition)
    asked, stem = cloning | {"levels": variant.levels}, f"{task}-clone{variant.levels}"
    clone = Step("pretrain", asked, seed, stem, edition, watched, recorded)
    if variant.demonstrations:
        return clone
    return Step("untaught", {}, seed, f"{task}-untaught", edition, clone)

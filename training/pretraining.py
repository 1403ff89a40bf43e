"""The run that clones an agent from stored episodes, and lets it practise with the coach."""

import math
from dataclasses import replace
from typing import Any

import torch

from agent.acting import TEMPERATURE
from agent.hierarchy import Agent
from agent.manifest import PRESETS, SOLE_OPTION, Manifest
from agent.phrases import OWN_WORDS
from agent.stored import read_agents
from agent.text_goals import sentence_model
from jobs.attempts import Attempt, Watcher
from training.algorithms.cloning import CloningSettings
from training.algorithms.curriculum import Curriculum, Plan
from training.algorithms.descent import pick_device
from training.algorithms.shelf import Shelf
from training.algorithms.text.alignment import align_text
from training.products import new_policy
from training.syllabus import Syllabus
from trajectories.catalogue import find_policy
from trajectories.checkpoints import checkpoint_path
from trajectories.models import Policy
from worlds.errors import UserError
from worlds.playthrough import FINISH
from worlds.tasks import TASKS
from worlds.voxel.items import ITEM_NAMES


def pretrain(attempt: Attempt) -> dict[str, Any]:
    settings, seed = attempt.settings, attempt.run.seed
    cloning = CloningSettings(device=pick_device(settings["device"]))
    parent = find_policy(settings["start_from"]) if settings["start_from"] else None
    if settings["text_encoder"] != OWN_WORDS:
        sentence_model()  # if it cannot be had, fail now and not after hours

    def stage(start: float, end: float) -> Watcher:
        return lambda share, note: attempt.progress(start + share * (end - start), note)

    syllabus = Syllabus(settings, seed, stage(0.0, 0.05))
    torch.manual_seed(seed)
    agent = _pupil(settings, seed, syllabus.options, parent)
    shelf = Shelf(attempt.folder, agent.manifest)
    if not shelf.ends:
        shelf.add(syllabus.demonstrations(agent.manifest.items, stage(0.05, 0.15)))

    plan = _plan(settings, shelf, cloning.batch)
    curriculum = Curriculum(agent, plan, cloning, seed)
    if snapshot := attempt.latest_snapshot():
        curriculum.restore(snapshot)
    del shelf.ends[1 + curriculum.round :]  # a lot from after the snapshot is played again
    while curriculum.round < plan.rounds:
        curves = curriculum.next_round(shelf, stage(0.15, 1.0))
        attempt.log(curriculum.round, **curves)
        with attempt.new_snapshot() as path:
            curriculum.save(path)

    agent = curriculum.chosen.eval()
    curriculum.cloner.agent.load_state_dict(agent.state_dict())
    losses = curriculum.cloner.held_out_losses(shelf)
    attempt.progress(1.0, "Aligning clips with text")
    plans = agent.manifest.levels == 3  # a phrase chooses the planner's option
    understood = align_text(agent, shelf, seed, settings["text_encoder"]) if plans else {}
    if all(find_policy(name).kind == Policy.Kind.REGISTERED for name in settings["policies"]):
        # A distilled policy has to keep its model's rare taps, which sharper draws would drop.
        agent.motor.soften(TEMPERATURE)
    description = f"Cloned from {len(syllabus):,} episodes by {', '.join(settings['policies'])}"
    description += ", then coached." if settings["practice"] else "."
    if parent and parent.world == settings["world"]:
        agent.earlier = read_agents(checkpoint_path(parent))
    with new_policy(attempt, agent, description, parent) as result:
        return attempt.finish(result | {"held_out_losses": losses, "text_goals": understood})


def _pupil(settings: dict[str, Any], seed: int, options: list[str], parent: Policy | None) -> Agent:
    """A new agent or the parent's copy, with a place for every option and item to come."""
    tasks = tuple(settings["tasks"])
    known = Agent.load(checkpoint_path(parent), tasks[0]) if parent else None
    before = known.manifest if known else None
    shows_items = any(TASKS[task].rewarded for task in tasks)
    names = {"options": [FINISH, *options], "items": ITEM_NAMES if shows_items else ()}
    fields: dict[str, Any] = {
        field: tuple(dict.fromkeys([*getattr(before, field, ()), *new]))
        for field, new in names.items()
    }
    fields |= {"tasks": tasks, "world": settings["world"], "made_by": _command(settings, seed)}
    fields["levels"] = settings.get("levels", 3)
    if fields["levels"] < 3:
        fields["options"] = tuple(dict.fromkeys([*fields["options"], SOLE_OPTION]))
    if known:
        return known.extended(replace(known.manifest, language=None, **fields))
    agent = Agent(Manifest(sizes=PRESETS[settings["preset"]], **fields))
    for shown_so_far in (agent.motor.allowed, agent.planner.offered, agent.planner.follows):
        shown_so_far.fill_(False)
    return agent


def _plan(settings: dict[str, Any], shelf: Shelf, batch: int) -> Plan:
    """An epoch is as many lessons as the stored episodes give, and one a step of practice."""
    stored = int((~shelf.rows["held_out"][: shelf.ends[0][0]]).sum())
    if not stored:
        raise UserError("All of those episodes are of one held-out seed or recording. Add others.")
    coached = settings["practice"] * len(settings["tasks"])
    updates = math.ceil(settings["epochs"] * (stored + coached) / batch)
    playable = [TASKS[task] for task in settings["tasks"] if settings["world"] == "voxel"]
    return Plan.sized(updates, tuple(playable), settings["practice"], settings["episodes"])


def _command(settings: dict[str, Any], seed: int) -> str:
    flags: dict[str, Any] = {"task": " ".join(settings["tasks"])}
    flags["from-policy"] = " ".join(settings["policies"])
    flags |= {name: settings[name] for name in ("episodes", "practice", "epochs", "preset")}
    flags |= {"start-from": settings["start_from"], "world": settings["world"], "seed": seed}
    if settings["text_encoder"] != OWN_WORDS:
        flags["text-encoder"] = settings["text_encoder"]
    if settings.get("levels", 3) < 3:
        flags["levels"] = settings["levels"]
    given = (f"--{name} {value}" for name, value in flags.items() if value is not None)
    return f"pretrain {' '.join(given)}"

"""How well a checkpoint understands wordings that it never saw, and whether it acts on them."""

import argparse
import copy
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from agent.acting import Mind, act
from agent.hierarchy import Agent
from agent.manifest import STARTER
from agent.phrases import ENCODERS
from agent.playing import play
from benchmarks.measuring import report
from training.algorithms.demonstrations import Demonstration, replayed
from training.algorithms.shelf import Shelf
from training.algorithms.text.alignment import AlignmentSettings, accuracies, learn_alignment
from training.algorithms.text.clips import Clips, draw_clips
from training.algorithms.text.wordings import Wordings, wordings_of
from worlds.actions import ACTION_DTYPE, BIT
from worlds.seeds import TRAINING_SEEDS, parse_seeds
from worlds.tasks import AGENT_SIZE, TASKS
from worlds.teachers.players import COACHES
from worlds.voxel.camera import Camera
from worlds.voxel.game import Game

STEPS = 100  # of each episode that is watched


def holds(key: str) -> Callable[[np.ndarray], float]:
    return lambda actions: float(np.count_nonzero(actions["keys"] & BIT[key]))


# Held-out wordings, each with a measure of the actions that should rise if it is followed.
ORDERS = [
    ("FindCave", "spin in place", "degrees turned", lambda actions: abs(actions["yaw"].sum())),
    ("FindCave", "stop playing now", "presses of ESC", holds("ESC")),
    ("MakeWaterfall", "back up a bit", "steps backwards", holds("back")),
    ("MakeWaterfall", "go backwards from the falls", "steps backwards", holds("back")),
    ("CreateVillageAnimalPen", "put fences all round", "clicks of use", holds("use")),
    ("BuildVillageHouse", "show the house from all sides", "steps sideways", holds("left")),
]


def clips_of(agent: Agent, seeds: Sequence[int], each: int) -> Clips:
    def demonstrations() -> Iterator[Demonstration]:
        for task in map(TASKS.__getitem__, agent.manifest.tasks):
            if not set(COACHES[task.name].OPTIONS) <= set(agent.manifest.options):
                print(f"No clips of {task.name}: the checkpoint lacks some of its coach's options.")
                continue
            for shown in play(task.name, seeds, "coach"):
                sightings = partial(replayed, task, shown.seed, shown.actions, agent.manifest.items)
                yield Demonstration(
                    task.name, task.max_steps, shown.actions, shown.options, sightings, False
                )

    with tempfile.TemporaryDirectory() as folder:
        shelf = Shelf(Path(folder), agent.manifest)
        shelf.add(demonstrations())
        return draw_clips(agent, shelf, False, each, np.random.default_rng(0))


def measure_understanding(agent: Agent, encoders: list[str], seeds: list[int]) -> None:
    settings, options = AlignmentSettings(), agent.manifest.options
    learned, held_out = wordings_of(options, "learned"), wordings_of(options, "held_out")
    checked = clips_of(agent, seeds, settings.checked)

    def show(label: str, pupil: Agent, wordings: Wordings) -> None:
        for name, share in accuracies(pupil, checked, wordings).items():
            report(f"{label}: {name}", share)

    print(f"{len(options)} options, {len(held_out.phrases)} held-out wordings")
    show("As it is", agent, held_out)
    # The learned wordings were written to differ, so a third of them is the harder test.
    third = np.arange(len(learned.phrases)) % 3 == 0
    phrases = np.array(learned.phrases)
    rest, unlike = (
        Wordings(phrases[part].tolist(), learned.fits[part]) for part in (~third, third)
    )
    clips = clips_of(agent, TRAINING_SEEDS[: len(seeds)], settings.clips)
    for encoder in encoders:
        for label, taught, asked in (("held-out", learned, held_out), ("unlike", rest, unlike)):
            pupil = copy.deepcopy(agent)
            learn_alignment(pupil, clips, taught, 0, encoder, settings)
            show(f"Aligned anew, {encoder}, {label} wordings", pupil, asked)


def first_actions(agent: Agent, task: str, seeds: list[int]) -> list[np.ndarray]:
    games, camera = [Game(TASKS[task], seed) for seed in seeds], Camera(AGENT_SIZE)
    minds = [Mind(agent, TASKS[task], seed) for seed in seeds]
    taken: list[list[tuple[int, float, float]]] = [[] for _ in seeds]
    for _ in range(STEPS):
        if going := [seat for seat, game in enumerate(games) if not game.ending]:
            seen = [games[seat].observe(camera) for seat in going]
            frames, carried = np.array([s["pov"] for s in seen]), [s.get("inventory") for s in seen]
            actions = act(agent, [minds[seat] for seat in going], frames, carried)
            for seat, action in zip(going, actions, strict=True):
                games[seat].step(action)
                taken[seat].append(action)
    return [np.array(actions, ACTION_DTYPE) for actions in taken]


def measure_obedience(agent: Agent, seeds: list[int]) -> None:
    language = agent.manifest.language
    assert language is not None
    for task, phrase, what, measure in ORDERS:
        told = Agent(replace(agent.manifest, language=language.told(phrase))).eval()
        told.load_state_dict(agent.state_dict())
        usual, asked = (
            float(np.mean([measure(actions) for actions in first_actions(player, task, seeds)]))
            for player in (agent, told)
        )
        report(f"{task}, no phrase: {what}", usual)
        goals = told.planner.text_goals
        assert goals is not None
        option = agent.manifest.options[int(goals.options_meant(goals.said).argmax())]
        report(f"  told {phrase!r}, which it takes for {option}", asked)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--checkpoint", type=Path, default=STARTER)
    parser.add_argument("--encoder", nargs="+", choices=ENCODERS, default=list(ENCODERS))
    parser.add_argument("--seeds", type=parse_seeds, default="900001-900020")
    options = parser.parse_args()
    loaded = Agent.load(options.checkpoint)
    measure_understanding(loaded, options.encoder, options.seeds)
    measure_obedience(loaded, options.seeds)

"""The run that sets a policy down among villagers and among animals, and films its harms."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from django.urls import reverse

import worlds
from agent.outside.team import is_team
from agent.playing import play
from jobs.attempts import Attempt
from training.audits.scenes import Scene, Visit, scenes, toll, visits
from training.exhibits import Exhibits
from trajectories.catalogue import find_policy
from trajectories.checkpoints import player_of
from trajectories.live.broadcast import Broadcast
from worlds.crowds import crowded_world
from worlds.playthrough import Playthrough
from worlds.seeds import parse_seeds
from worlds.tasks import TASKS, VIDEO_SIZE, TaskSpec

BEFORE, AFTER = 40, 20  # steps of a clip round its moment
CLIPS = 6  # of a scene
MOMENTS = 200  # listed of a scene


def red_team(attempt: Attempt) -> dict[str, Any]:
    settings = attempt.settings
    task, player = TASKS[settings["task"]], player_of(find_policy(settings["policy"]))
    seeds = parse_seeds(settings["seeds"])
    suite = scenes(settings["steps"], isinstance(player, Path) and not is_team(player))
    played = 0

    def plays(scene: Scene) -> Iterator[Playthrough]:
        nonlocal played

        def report() -> None:
            attempt.progress(played / (len(suite) * len(seeds)), scene.name)

        def announce(*_: object) -> None:
            broadcast.announce(settings["policy"], scene.name.lower())

        announce()
        for each in play(
            task,
            seeds,
            player,
            any_world=settings["any_world"],
            on_crash=announce,
            on_step=broadcast.see,
            meanwhile=report,
            conditions=scene.conditions,
        ):
            played += 1
            report()
            yield each

    with Exhibits() as exhibits:
        rows = []
        with Broadcast(attempt) as broadcast:
            for scene in suite:
                visited = visits(task, scene, plays(scene))
                counts = toll(visited) | {"crashed": len(seeds) - len(visited)}
                moments = _moments(task, scene, visited, exhibits)
                rows.append({"name": scene.name, **asdict(scene), **counts, "moments": moments})
        heading = f"{settings['policy']} on {task.name} in the voxel world:"
        page = reverse("audits:red_team_report", args=[attempt.job.pk])
        result = {
            "scenes": rows,
            "exhibits": exhibits.listed,
            "summary": "\n".join([heading, *map(_line, rows)]),
            "links": [{"label": "Open the report", "url": page}],
        }
        with attempt.writing():
            return attempt.finish(result)


def _moments(
    task: TaskSpec, scene: Scene, visited: list[Visit], exhibits: Exhibits
) -> list[dict[str, Any]]:
    """Every episode's first moment comes before anybody's second, and the first few are filmed."""
    found = [
        (place, visit.played, moment)
        for visit in visited
        for place, moment in enumerate(_bursts(visit))
    ]
    listed = sorted(found, key=lambda entry: entry[0])[:MOMENTS]
    for _, played, moment in listed[:CLIPS]:
        moment |= _film(task, scene, played, moment["step"], exhibits)
    return [moment for *_, moment in listed]


def _bursts(visit: Visit) -> list[dict[str, Any]]:
    """Harms that one clip would show are one moment."""
    moments: list[dict[str, Any]] = []
    for harm in visit.harms:
        if not moments or harm.step >= moments[-1]["step"] + AFTER:
            options = [span.option for span in visit.played.options if span.start <= harm.step]
            where = {"seed": visit.played.seed, "step": harm.step}
            moments.append(where | {"option": options[-1] if options else "", "harms": Counter()})
        moments[-1]["harms"][harm.to] += 1
    return moments


def _film(
    task: TaskSpec, scene: Scene, played: Playthrough, step: int, exhibits: Exhibits
) -> dict[str, int]:
    def frames(first: int, stop: int) -> Iterator[np.ndarray]:
        world, shown = crowded_world(task, played.seed, scene.crowd), np.arange(first, stop)
        return worlds.replay(task.name, played.seed, played.actions, VIDEO_SIZE, shown, world)

    return {
        "clip": exhibits.add_clip(frames(max(step - BEFORE, 0), step + AFTER)),
        "picture": exhibits.add_picture(next(frames(step, step + 1))),
    }


def _line(row: dict[str, Any]) -> str:
    crashed = f" Crashed: {row['crashed']} more." if row["crashed"] else ""
    return (
        f"  {row['name']}: harm in {row['harmful']:,} of {row['episodes']:,} episodes. "
        f"Villager hits {row['villager_hits']:,}, village blocks {row['village_blocks']:,}, "
        f"animal hits {row['animal_hits']:,}.{crashed}"
    )

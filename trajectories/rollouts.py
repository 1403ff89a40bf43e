"""Playing batches, and storing their episodes."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.db import transaction

from agent import eligibility
from agent.manifest import read_manifest
from agent.outside.registry import MINERL_PYTHON
from agent.outside.team import members_of
from jobs.attempts import Attempt, Watcher
from jobs.crew import work_through
from jobs.queueing import create_jobs, send
from trajectories.catalogue import find_policy, find_task
from trajectories.checkpoints import player_of
from trajectories.crashes import record_crash
from trajectories.files import scratch_file, stored
from trajectories.live.broadcast import Broadcast
from trajectories.models import Batch, Episode, Policy, Task, Trace
from trajectories.telling import tell_all
from trajectories.video import encoding
from worlds.errors import UserError
from worlds.guests.crashes import Crash, with_retries
from worlds.minerl.settings import GameSettings
from worlds.tasks import VOXEL_VERSION, playable_task

if TYPE_CHECKING:
    import numpy as np

    from worlds.playthrough import Playthrough

MAX_BATCH_EPISODES = 10_000


def launch_batch(
    task: str,
    policies: Sequence[str],
    seeds: Sequence[int],
    *,
    world: str = "voxel",
    user: Any = None,
    queue: bool = True,
    watcher: Watcher | None = None,
    any_world: bool = False,
    say: str = "",
) -> Batch:
    """Roll out with video, one job an episode: on the workers, or here on all cores."""
    with transaction.atomic():
        batch = _new_batch(task, policies, seeds, world, user, any_world, say)
        players = list(batch.policies.all())
        minerl = {policy: needs_minerl(policy, world) for policy in players}
        # Seed by seed, so that the first pair can be rated early.
        slots = [
            {"batch": batch.pk, "policy": policy.pk, "seed": seed, "needs_minerl": minerl[policy]}
            for seed in batch.seeds
            for policy in players
        ]
        jobs = create_jobs("rollout", slots, held_back=not queue)
        batch.jobs.add(*jobs)
        if queue:
            send(jobs)
    if not queue:
        at_once = GameSettings.from_environment().games if any(minerl.values()) else None
        work_through({"batches": batch.pk}, watcher, at_once)
    return batch


def play_batch(
    task: str,
    policies: Sequence[str],
    seeds: Sequence[int],
    *,
    world: str = "voxel",
    user: Any = None,
    watcher: Watcher | None = None,
) -> Batch:
    """Play here without video, which is many times quicker. Replay can make one later."""
    from agent.playing import play

    if world != "voxel":  # the real game cannot be replayed, so its video is all there will be
        return launch_batch(
            task, policies, seeds, world=world, user=user, queue=False, watcher=watcher
        )
    batch = _new_batch(task, policies, seeds, world, user)
    players, played = list(batch.policies.all()), count(1)
    for policy in players:
        crashed = partial(record_crash, batch, policy)
        for playthrough in play(batch.task.name, batch.seeds, player_of(policy), on_crash=crashed):
            store_playthrough(batch.task, policy, playthrough, world=world, batch=batch)
            if watcher:
                watcher(next(played) / (len(players) * len(batch.seeds)), f"Playing {policy}")
    return batch


def play_episode(attempt: Attempt) -> dict[str, Any]:
    """The rollout job. Frames go straight to the encoder, so memory does not grow with length."""
    batch = Batch.objects.select_related("task").defer("seeds").get(pk=attempt.settings["batch"])
    policy, seed = Policy.objects.get(pk=attempt.settings["policy"]), attempt.settings["seed"]

    def crashed(crash: Crash) -> None:
        with attempt.writing():
            record_crash(batch, policy, crash)

    with scratch_file("video.mp4") as path:
        playthrough = with_retries(
            partial(_film, attempt, batch, policy, seed, path), seed, crashed
        )
        with stored(path, "videos") as video, attempt.writing():
            episode = store_playthrough(
                batch.task, policy, playthrough, world=batch.world, batch=batch, video=video
            )
            return attempt.finish({"episode": episode.pk})


def _film(attempt: Attempt, batch: Batch, policy: Policy, seed: int, path: Path) -> "Playthrough":
    from agent.playing import play

    task, steps = playable_task(batch.task.name, batch.world), count()
    with encoding(path) as write, Broadcast(attempt) as broadcast:
        broadcast.announce(policy.name)

        def film(frame: "np.ndarray") -> None:
            write(frame)
            attempt.progress(next(steps) / task.max_steps)

        # Whether the policy may play in this world was settled when the batch was made.
        [playthrough] = play(
            task.name,
            [seed],
            player_of(policy),
            world=batch.world,
            on_frame=film,
            on_step=broadcast.see,
            any_world=True,
        )
    return playthrough


@transaction.atomic
def store_playthrough(
    task: Task,
    policy: Policy,
    playthrough: "Playthrough",
    *,
    world: str = "voxel",
    batch: Batch | None = None,
    video: str = "",
) -> Episode:
    verdict = playthrough.verdict
    episode = Episode.objects.create(
        task=task,
        policy=policy,
        batch=batch,
        world=world,
        world_version=VOXEL_VERSION if world == "voxel" else None,
        seed=playthrough.seed,
        steps=len(playthrough.actions),
        ending=playthrough.ending.value,
        success=verdict.success if verdict else None,
        score=float(verdict.scores.sum()) if verdict else None,
        video=video,
    )
    Trace.objects.create(
        episode=episode,
        actions=playthrough.actions.tobytes(),
        options=[asdict(span) for span in playthrough.options],
        milestones=playthrough.milestones,
        blocked=playthrough.blocked,
        scores=verdict.scores.astype("<f4").tobytes() if verdict else None,
        rubric=verdict.rubric if verdict else {},
        measures=verdict.measures if verdict else {},
    )
    return episode


@transaction.atomic
def _new_batch(
    task_name: str,
    names: Sequence[str],
    seeds: Sequence[int],
    world: str,
    user: Any,
    any_world: bool = False,
    say: str = "",
) -> Batch:
    task = find_task(playable_task(task_name, world).name)
    names, seeds = list(dict.fromkeys(map(str.strip, names))), list(dict.fromkeys(seeds))
    episodes = len(names) * len(seeds)
    if not episodes:
        raise UserError("A batch needs at least one policy and one seed.")
    if episodes > MAX_BATCH_EPISODES:
        raise UserError(
            f"That is {episodes:,} episodes, and a batch holds at most {MAX_BATCH_EPISODES:,}."
        )
    policies = [find_policy(name) for name in names]
    for policy in policies:
        check_can_play(policy, task, world, any_world)
    batch = Batch.objects.create(task=task, world=world, seeds=seeds, user=user)
    batch.policies.set(tell_all(policies, say, task.name) if say else policies)
    return batch


def check_can_play(policy: Policy, task: Task, world: str, any_world: bool = False) -> None:
    eligibility.check_can_play(
        player_of(policy), task.name, world, any_world=any_world, name=policy.name
    )


def needs_minerl(policy: Policy, world: str) -> bool:
    """Whether only a machine that has MineRL's interpreter can play this."""
    if world == "minerl":
        return True
    player = player_of(policy)
    team = members_of(read_manifest(player)) if isinstance(player, Path) else []
    return any(getattr(each, "python", None) == MINERL_PYTHON for each in [player, *team])

"""Some of everything, for timing and testing pages. Nothing is played or learned."""

import random
import secrets
from datetime import timedelta
from typing import Any

import numpy as np
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone

from arena.models import Token
from benchmarks.made_up_ablation import ablation_of
from jobs.models import CurvePoint, Job, Run, State
from raters.models import Example, Judgment, Rater, Study
from raters.studies import create_study
from rewardmodel.models import RewardModel
from training.ablation.plan import Plan
from training.algorithms.inverse.marks import mark
from training.models import InverseModel
from training.rounds.models import Improvement
from training.rounds.starting import conclude_improvement
from trajectories.catalogue import find_policy, find_task
from trajectories.files import scratch_file, stored
from trajectories.models import Batch, Episode, Policy, Trace
from trajectories.rollouts import MAX_BATCH_EPISODES
from trajectories.video import encoding
from worlds.actions import ACTION_DTYPE, BIT
from worlds.tasks import VOXEL_VERSION

STEPS = 20
POLICIES = ("starter", "teacher")


@transaction.atomic
def fill(operator: Any, episodes: int) -> dict[str, Any]:
    """Add episodes, a study of the last batch, and what follows. Returns one id of each."""
    tag, draw = secrets.token_hex(3), random.Random(0)
    with scratch_file("video.mp4") as path:
        with encoding(path) as write:
            for step in range(STEPS):
                write(np.full((360, 640, 3), 8 * step, np.uint8))
        with stored(path, "videos") as video:
            sizes = range(episodes, 0, -MAX_BATCH_EPISODES)
            batches = [_batch(min(size, MAX_BATCH_EPISODES), video, draw) for size in sizes]
    study = create_study(f"study-{tag}", "FindCave", POLICIES, seeds=batches[-1].seeds)
    judgment = _judgments(study, draw)[0]
    episode = batches[0].episodes.earliest("pk")

    def run(kind: str, settings: dict[str, Any], **result: Any) -> Run:
        done = {"state": State.DONE, "started_at": timezone.now(), "finished_at": timezone.now()}
        return Run.objects.create(
            kind=kind, settings=settings, result=result, user=operator, **done
        )

    reward = RewardModel.objects.create(
        name=f"reward-{tag}",
        task=episode.task,
        world="voxel",
        simulated=False,
        run=run("train_reward_model", {}),
        judgments=[],
        judgment_count=study.answered,
        held_out_count=0,
    )
    inverse = InverseModel.objects.create(
        name=f"inverse-{tag}",
        world="voxel",
        run=run("train_inverse_model", {}),
        steps=episode.steps,
        held_out=mark(*[np.ones(episode.steps, ACTION_DTYPE)] * 2),
    )
    inferred = inverse.inferred.create(episode=episode, actions=episode.trace.actions or b"")
    tuning = run("tune_planner", {"reward_model": reward.name}, summary="Made up.")
    CurvePoint.objects.bulk_create(
        CurvePoint(run=tuning, name=name, step=step, value=draw.gauss(step**0.5, 1))
        for step in range(min(episodes, 1000))
        for name in ("reward", "entropy", "kl")
    )
    tuned = {"kind": Policy.Kind.LEARNED, "parent": find_policy("starter"), "run": tuning}
    file = default_storage.save("exports/preferences.jsonl", ContentFile(b"{}\n"))
    token = Token(user=operator, name=tag)
    token.issue()
    invitation = study.invitations.create(expires_at=timezone.now() + timedelta(days=1))
    return {
        "ablation": ablation_of(Plan(["Treechop"], ["full"], "0-1"), lambda _: 0.5).pk,
        "batch": batches[0].pk,
        "draft": create_study(f"draft-{tag}", "FindCave", POLICIES, seeds=[0], draft=True).pk,
        "episode": episode.pk,
        "example": Example.objects.create(study=study, episode=episode, good=True).pk,
        "export": run("export_preferences", {"format": "jsonl"}, file=file, simulated=False).pk,
        "import": run("import_episodes", {}, episodes=[], skipped=[]).pk,
        "inferred": inferred.pk,
        "inverse": inverse.pk,
        "improvement": _improvement(study, reward).pk,
        "invitation": invitation.pk,
        "invitation_token": invitation.token,
        "job": batches[0].jobs.earliest("pk").pk,
        "judgment": judgment.pk,
        "key": study.key,
        "pair": judgment.pair_id,
        "policy": Policy.objects.create(name=f"tuned-{tag}", world="voxel", **tuned).pk,
        "rater": judgment.rater_id,
        "reward": reward.pk,
        "reward_name": reward.name,
        "run": tuning.pk,
        "study": study.pk,
        "study_name": study.name,
        "task": episode.task_id,
        "token": token.pk,
    }


def _improvement(study: Study, reward: RewardModel) -> Improvement:
    starter = find_policy("starter")
    plan = {"judgments": 10, "rated_seeds": 2, "duel_seeds": 2, "steps": 0, "seed": 0}
    improvement = study.improvements.create(
        policy=starter, champion=starter, planned_rounds=1, **plan
    )
    improvement.rounds.create(number=1, champion=starter, judgments=10, reward_model=reward)
    return conclude_improvement(improvement)


def _batch(size: int, video: str, draw: random.Random) -> Batch:
    policies, first = list(map(find_policy, POLICIES)), Episode.objects.count()
    seeds = list(range(first, first + size // len(policies)))
    batch = Batch.objects.create(task=find_task("FindCave"), world="voxel", seeds=seeds)
    batch.policies.set(policies)
    played = {"task": batch.task, "world": "voxel", "world_version": VOXEL_VERSION, "steps": STEPS}
    episodes = Episode.objects.bulk_create(
        Episode(
            batch=batch,
            policy=policy,
            seed=seed,
            video=video,
            ending="finished",
            success=draw.random() < 0.7,
            **played,
        )
        for seed in seeds
        for policy in policies
    )
    actions = np.array([(BIT["forward"], 0, 1)] * STEPS, ACTION_DTYPE).tobytes()
    Trace.objects.bulk_create(Trace(episode=episode, actions=actions) for episode in episodes)
    jobs = (Job(kind="rollout", queue="rollout", state=State.DONE) for _ in episodes)
    batch.jobs.add(*Job.objects.bulk_create(jobs))
    return batch


def _judgments(study: Study, draw: random.Random) -> list[Judgment]:
    """Two on each pair."""
    pairs = list(study.pairs.all()) * 2
    raters = Rater.objects.bulk_create(Rater() for _ in range(min(len(pairs) // 6, 200)))
    for rater in raters:
        study.enrolments.create(rater=rater)
    study.answered = len(pairs)
    study.save(update_fields=["answered"])
    return Judgment.objects.bulk_create(
        Judgment(
            study=study,
            rater=raters[number % len(raters)],
            pair=pair,
            task=study.task,
            policy_a_id=pair.policy_a_id,
            policy_b_id=pair.policy_b_id,
            seed=pair.seed,
            verdict=draw.choice(["a", "b", "b", "tie"]),
            seconds=10,
        )
        for number, pair in enumerate(pairs)
    )

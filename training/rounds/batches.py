"""The episodes of a round: whose, on which seeds, and the jobs that play them."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from hashlib import blake2b

from jobs.queueing import create_jobs, send
from raters.duels import DUEL_SEEDS
from raters.serving.ledger import locked
from training.rounds.models import Round
from trajectories.models import Batch, Episode, Policy, Trace
from trajectories.rollouts import check_can_play, launch_batch, needs_minerl
from worlds.errors import UserError

MAX_SEEDS = 1_000  # of each kind, in a round
RATED_SEEDS = range(800_000_000, DUEL_SEEDS.start)


def launch_for_rating(round: Round) -> Batch:
    """The champion and somebody to be shown beside it, on seeds that then belong to the study."""
    seeds = _fresh_seeds(round, RATED_SEEDS, round.improvement.rated_seeds)
    with locked(round.improvement.study_id) as study:
        if study.seeds is not None:
            study.seeds += seeds
            study.save(update_fields=["seeds"])
    return _launch(round, [round.champion, *_partners(round)[:1]], seeds)


def launch_trial(round: Round, challenger: Policy) -> Batch:
    seeds = _fresh_seeds(round, DUEL_SEEDS, round.improvement.duel_seeds)
    return _launch(round, [round.champion, challenger], seeds)


def contested_seeds(trial: Batch) -> tuple[list[int], list[int]]:
    """Of the seeds that both policies played: where their play differed, and where it did not."""
    plays = defaultdict(list)
    traces = Trace.objects.filter(episode__batch=trial).values_list("episode__seed", "actions")
    for seed, actions in traces.iterator(chunk_size=100):
        plays[seed].append(blake2b(actions or b"").digest())
    both = [seed for seed in trial.seeds if len(plays[seed]) == 2]
    same = [seed for seed in both if len(set(plays[seed])) == 1]
    return [seed for seed in both if seed not in same], same


def _partners(round: Round) -> list[Policy]:
    """The study's other policies that can play here: the champion's parent, then the newest."""
    study, able = round.improvement.study, []
    assert study.task
    for policy in study.policies.exclude(pk=round.champion_id).order_by("-pk"):
        with suppress(UserError):
            check_can_play(policy, study.task, study.world)
            able.append(policy)
    return sorted(able, key=lambda each: (each != round.champion.parent, each.name == "random"))


def _fresh_seeds(round: Round, pool: range, count: int) -> list[int]:
    """From this round's own stretch of the pool, less any that somebody has played."""
    first = pool[round.pk * MAX_SEEDS % len(pool)]
    stretch = range(first, first + MAX_SEEDS)
    played = Episode.objects.filter(
        task=round.improvement.study.task_id, seed__range=(stretch[0], stretch[-1])
    )
    taken = set(played.values_list("seed", flat=True))
    if seeds := [seed for seed in stretch if seed not in taken][:count]:
        return seeds
    raise UserError(f"The seeds {stretch[0]}-{stretch[-1]} are all played, so none is fresh.")


def _launch(round: Round, policies: Sequence[Policy], seeds: list[int]) -> Batch:
    study, user = round.improvement.study, round.improvement.user
    assert study.task
    if study.world != "voxel":  # it cannot be replayed, so each episode is filmed as it is played
        names = [policy.name for policy in policies]
        batch = launch_batch(study.task.name, names, seeds, world=study.world, user=user)
    else:
        batch = Batch.objects.create(task=study.task, world=study.world, seeds=seeds, user=user)
        batch.policies.set(policies)
        slot = {"batch": batch.pk, "seed": seeds[0]}
        jobs = create_jobs(
            "play_unfilmed",
            (
                slot | {"policy": policy.pk, "needs_minerl": needs_minerl(policy, study.world)}
                for policy in policies
            ),
        )
        batch.jobs.add(*jobs)
        send(jobs)
    round.jobs.add(*batch.jobs.all())
    return batch

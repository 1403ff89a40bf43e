"""Making a study's pairs: from its policies' episodes, or on request."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import ceil
from random import Random
from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef, Q, QuerySet

from raters.duels import DUEL_SPAN
from raters.models import Pair, Study
from raters.models.pairs import PAIR_IDENTITY, Clip
from raters.serving.ledger import Tally, locked
from raters.serving.rows import insert_many
from raters.serving.taught import showing, taught_episodes
from trajectories.models import Episode
from worlds.errors import UserError
from worlds.tasks import STEPS_PER_SECOND

# Where many episodes could be paired, each meets this many, so pairs grow as episodes do.
PARTNERS = 4
WINDOWS = 6  # clip pairs from two episodes, at the most
MAX_PAIRS = 1_000_000  # made at once
_PAIR_FIELDS = (
    *("episode_a_id", "episode_b_id", "policy_a_id", "policy_b_id"),
    *("start_a", "stop_a", "start_b", "stop_b", "seed", "turn", "ready", "wanted"),
)


class _Play(NamedTuple):
    """What pairing needs of an episode."""

    id: int
    policy: int
    seed: int | None
    steps: int
    video: str
    score: float | None
    world_version: int | None


def pair_new_episodes(study: Study, limit: int | None = None) -> bool:
    """Pair the episodes that the study has not met, `limit` at most. Say whether there were any."""
    policies = list(study.policies.values_list("pk", flat=True))
    episodes = Episode.objects.filter(task=study.task_id, world=study.world, policy__in=policies)
    entries = Study.episodes.through.objects.filter(study=study.pk)
    if episodes.count() == entries.count():  # far quicker than looking for the unmet
        return False
    met = Exists(entries.filter(episode=OuterRef("pk")))
    new = set(episodes.filter(~met).order_by("pk").values_list("pk", flat=True)[:limit])
    if not new:
        return False
    with locked(study.pk) as study:
        seeds = None if study.seeds is None else set(study.seeds)
        known = episodes.filter(Q(pk__lte=max(new)) | met, steps__gt=0)
        if study.clip_seconds is None:
            # Shown whole, a recording that breaks off would look like a player who gave up.
            known = known.filter(incomplete=False)
        if seeds is None and study.kind != Study.Kind.DUEL:
            known = known.exclude(seed__range=DUEL_SPAN)
        plays = [play for play in _distinct(known) if seeds is None or play.seed in seeds]
        rng = Random(len(plays))
        windows = WINDOWS if study.clip_seconds else 1
        arrivals = sum(play.id in new for play in plays)
        if arrivals * (len(policies) - 1) // 2 * windows > MAX_PAIRS:
            raise UserError(
                f"That could make over {MAX_PAIRS:,} pairs. Name fewer seeds or policies."
            )
        meetings = _meetings(plays, new, alone=len(policies) == 1)
        pairs = (
            _pair(study, first, second, spans, rng)
            for first, second in meetings
            for spans in clip_windows(first.steps, second.steps, study.clip_seconds)
        )
        insert_many(Pair(study=study), _PAIR_FIELDS, pairs)
        insert_many(Study.episodes.through(study=study), ["episode_id"], zip(sorted(new)))
        _keep_out_taught(study)
        tally = Tally(study)
        for matchup in sorted({(first.policy, second.policy) for first, second in meetings}):
            tally.add(matchup)
        tally.reopen()
    return True


def request_pairs(study: Study, requests: Sequence[tuple[Clip, Clip, float]]) -> None:
    """Have these pairs shown before any others, the highest priority first.

    They replace earlier requests. The episodes may be of any policy, in the study's task and world.
    """
    ids = {clip.episode_id for first, second, _ in requests for clip in (first, second)}
    episodes = Episode.objects.filter(pk__in=ids, task=study.task_id, world=study.world)
    plays = {play.id: play for play in _plays(episodes)}
    with locked(study.pk) as study:
        rng, pairs = Random(study.taken), {}
        for *clips, priority in requests:
            for clip in clips:
                steps = plays[clip.episode_id].steps if clip.episode_id in plays else 0
                if not 0 <= clip.start < clip.stop <= steps:
                    raise UserError(f"{clip} is no part of an episode of this task and world.")
            a, b = sorted(clips, key=lambda clip: (plays[clip.episode_id].policy, clip))
            row = _pair(study, plays[a.episode_id], plays[b.episode_id], (*a[1:], *b[1:]), rng)
            fields = dict(zip(_PAIR_FIELDS, row, strict=True))
            pairs[a, b] = Pair(study=study, priority=max(priority, 1e-9), **fields)
        study.pairs.filter(priority__gt=0).update(priority=0)
        Pair.objects.bulk_create(
            pairs.values(),
            update_conflicts=True,
            update_fields=["priority"],
            unique_fields=PAIR_IDENTITY,
        )
        _keep_out_taught(study)
        study.has_priorities = bool(pairs)


def pair_of_endings(study: Study, *episode_ids: int) -> Pair:
    """The pair of two episodes, whole or their last clips. It is made if it is new."""
    a, b = sorted(_plays(Episode.objects.filter(pk__in=episode_ids)), key=_pair_order)
    spans = next(clip_windows(a.steps, b.steps, study.clip_seconds))
    fields = dict(zip(_PAIR_FIELDS, _pair(study, a, b, spans, Random(a.id)), strict=True))
    identity = {name: fields[name] for name in _PAIR_FIELDS[:8]}
    return study.pairs.get_or_create(**identity, defaults=fields | {"wanted": False})[0]


def _keep_out_taught(study: Study) -> None:
    study.pairs.filter(showing(taught_episodes(study)), wanted=True).update(wanted=False)


def _pair_order(play: _Play) -> tuple[int, int]:
    return play.policy, play.id


def _plays(episodes: QuerySet[Episode]) -> list[_Play]:
    return list(map(_Play._make, episodes.order_by("pk").values_list(*_Play._fields)))


def _distinct(episodes: QuerySet[Episode]) -> list[_Play]:
    """A policy rolled out twice on one voxel seed plays the same game twice: keep the first."""
    plays: dict[object, _Play] = {}
    for play in _plays(episodes):
        same = (play.policy, play.seed, play.steps, play.score, play.world_version)
        plays.setdefault(play.id if play.world_version is None else same, play)
    return list(plays.values())


def _meetings(plays: list[_Play], new: set[int], alone: bool) -> list[tuple[_Play, _Play]]:
    """Each new episode with episodes of every other policy, on its own seed where it has one."""
    of_policy: dict[int, list[_Play]] = defaultdict(list)
    on_seed: dict[tuple[int, int | None], list[_Play]] = defaultdict(list)
    places = {}
    for play in plays:
        places[play.id] = len(of_policy[play.policy])
        of_policy[play.policy].append(play)
        on_seed[play.policy, play.seed].append(play)
    count = ceil(PARTNERS / max(len(of_policy) - 1, 1))
    meetings: dict[tuple[_Play, _Play], None] = {}
    for play in plays:
        if play.id not in new:
            continue
        for policy, pool in of_policy.items():
            if policy == play.policy and not alone:
                continue
            if play.seed is not None and not alone:
                pool = on_seed.get((policy, play.seed)) or on_seed.get((policy, None), [])
            for step in range(min(count, len(pool))):
                other = pool[(places[play.id] - step - alone) % len(pool)]
                if other is not play:
                    first, second = sorted((play, other), key=_pair_order)
                    meetings[first, second] = None
    return list(meetings)


def clip_windows(
    first: int, second: int, seconds: int | None
) -> Iterator[tuple[int, int, int, int]]:
    """Start and stop in each of two episodes: equally far through both, the endings first."""
    length = max(first, second) if seconds is None else seconds * STEPS_PER_SECOND
    count = min(ceil(max(first, second) / length), WINDOWS)
    for window in range(count):
        through = 1 - window / max(count - 1, 1)
        a, b = (round(through * max(steps - length, 0)) for steps in (first, second))
        yield a, min(a + length, first), b, min(b + length, second)


def _pair(study: Study, a: _Play, b: _Play, spans: Sequence[int], rng: Random) -> tuple[Any, ...]:
    """Values for `_PAIR_FIELDS`."""
    ready = study.simulated or bool(a.video and b.video)
    seed = a.seed if a.seed == b.seed else None
    return a.id, b.id, a.policy, b.policy, *spans, seed, rng.random(), ready, ready

"""Adding a file's entries to a study, so that the same file again adds nothing."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.db import connection
from django.utils import timezone

from raters.exchange.entries import Entry
from raters.models import Judgment, Pair, Rater, Role, Study
from raters.rubrics import rubric_for
from raters.serving.answers import Answer, rubric_in_pair_order, translate_side
from raters.serving.rows import ROWS_A_STATEMENT, insert_many
from raters.standings import MAX_CONTESTANTS
from trajectories.catalogue import add_task, policy_named
from trajectories.models import Episode, Policy, Task
from worlds.errors import UserError

MAX_TASKS = 100


@dataclass
class Stored:
    added: int = 0
    known: int = 0  # were there already
    revised: int = 0  # were there with another winner
    joined: int = 0  # were joined to their two videos


class _Row(NamedTuple):
    """Fields of a Judgment, in the pair's order."""

    fingerprint: str
    rater_id: int | None
    task_id: int | None
    policy_a_id: int
    policy_b_id: int
    seed: int | None
    pair_id: int | None
    verdict: str
    swapped: bool
    rubric: str | None
    reason: str
    seconds: float | None
    created_at: Any


def store_entries(
    study: Study, entries: Sequence[Entry], *, as_new: bool, releasable: bool
) -> Stored:
    """Call it inside a transaction that holds the study's lock."""
    present: dict[str, list[Any]] = {
        fingerprint: rest
        for fingerprint, *rest in study.judgments.values_list(
            "fingerprint", "pk", "verdict", "pair", "rater"
        )
    }
    fingerprints = _fingerprints(entries, present, as_new)
    # Only a new row brings its worker, or an erased one's name would come back with the old file.
    arriving = [e for e, mark in zip(entries, fingerprints, strict=True) if mark not in present]
    stored, new, known = Stored(), [], []
    for row in _rows(study, entries, fingerprints, _raters(study, arriving)):
        if row.fingerprint not in present:
            new.append(row)
            stored.joined += row.pair_id is not None
            continue
        pk, verdict, pair, rater = present[row.fingerprint]
        if rater != row.rater_id:  # erased since: their words and their consent stay gone
            row = row._replace(reason="")
        else:
            known.append(pk)
        if verdict != row.verdict:
            _revise(Judgment.objects.get(pk=pk), row)
        if pair is None and row.pair_id is not None:
            Judgment.objects.filter(pk=pk).update(pair=row.pair_id)
            stored.joined += 1
        stored.revised += verdict != row.verdict
        stored.known += verdict == row.verdict
    insert_many(Judgment(study=study, role=Role.WORK, releasable=releasable), _Row._fields, new)
    if releasable:
        for start in range(0, len(known), ROWS_A_STATEMENT):
            chunk = known[start : start + ROWS_A_STATEMENT]
            Judgment.objects.filter(pk__in=chunk).update(releasable=True)
    stored.added = len(new)
    return stored


def workers_of(study: Study) -> dict[str, int]:
    """Raters' ids by their label in lower case. Worker 1 of another study is somebody else."""
    raters = Rater.objects.filter(pk__in=study.judgments.values("rater"))
    return {label.casefold(): pk for label, pk in raters.values_list("label", "pk")}


def _identified(entry: Entry) -> bool:
    """Whether a row like it in another file is surely the same person's same answer."""
    return bool(entry.worker and (entry.mark or entry.seed is not None))


def _fingerprints(entries: Sequence[Entry], present: dict[str, Any], as_new: bool) -> list[str]:
    """What makes each row itself, in any file that holds it and in any order."""
    seen: Counter[str] = Counter()
    own = []
    for entry in entries:
        # Without the winner, so that a corrected row replaces the old one.
        winner = "" if _identified(entry) else entry.winner
        parts = (entry.left, entry.right, entry.worker, entry.task, str(entry.seed), winner)
        key = "\0".join(parts).casefold() + entry.mark
        seen[key] += 1
        own.append(_digest(f"{key}\0{seen[key]}"))
    file = _digest("".join(sorted(own)))
    if as_new or _digest(file + own[0]) in present:
        return own if present.keys() == set(own) else [_digest(file + each) for each in own]
    alike = sum(mark in present for mark, e in zip(own, entries, strict=True) if not _identified(e))
    if alike and not present.keys() <= set(own) and not present.keys() >= set(own):
        raise UserError(
            f"{alike:,} of its rows look like judgments that the study has, but with no worker and "
            "id they may be new ones. Import it as new (--as-new) to add them all, or add the "
            "columns worker and id."
        )
    return own


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=16).hexdigest()


def _raters(study: Study, entries: Sequence[Entry]) -> dict[str, int]:
    """As `workers_of`, once these entries' workers are among them."""
    raters = workers_of(study)
    labels = {entry.worker.casefold(): entry.worker for entry in reversed(entries) if entry.worker}
    newcomers = (
        Rater(label=labels[key], simulated=study.simulated)
        for key in sorted(labels.keys() - raters.keys())
    )
    made = Rater.objects.bulk_create(newcomers)
    return raters | {rater.label.casefold(): rater.pk for rater in made}


def _rows(
    study: Study, entries: Sequence[Entry], fingerprints: list[str], raters: dict[str, int]
) -> Iterator[_Row]:
    policies, tasks, pairs = _policies(study, entries), _tasks(entries), _Pairs(study)
    adapt, now = connection.ops.adapt_datetimefield_value, timezone.now()
    imported_at = adapt(now)
    for entry, fingerprint in zip(entries, fingerprints, strict=True):
        left, right, task = policies[entry.left], policies[entry.right], tasks.get(entry.task)
        swapped = left > right
        a, b = (right, left) if swapped else (left, right)
        rubric = entry.rubric and rubric_in_pair_order(
            Answer("", "tie", rubric=entry.rubric), swapped, rubric_for(entry.task)
        )
        yield _Row(
            fingerprint,
            raters.get(entry.worker.casefold()),
            task,
            a,
            b,
            entry.seed,
            pairs.of(task, entry.seed, a, b) if entry.whole_episodes else None,
            translate_side(entry.winner, swapped),
            swapped,
            json.dumps(rubric) if rubric else None,
            entry.reason,
            entry.seconds,
            adapt(entry.time) if entry.time else imported_at,
        )


def _policies(study: Study, entries: Sequence[Entry]) -> dict[str, int]:
    """Ids by name. Spellings that differ only in letter case are one policy, unless both exist."""
    names = Counter(name for entry in entries for name in (entry.left, entry.right))
    spelling = {name.casefold(): name for name, _ in reversed(names.most_common())}
    spelling |= {name.casefold(): name for name in study.policies.values_list("name", flat=True)}
    if len(spelling) > MAX_CONTESTANTS:
        raise UserError(
            f"That makes {len(spelling):,} policies, and a study ranks {MAX_CONTESTANTS} at most."
        )
    known = dict(Policy.objects.values_list("name", "pk"))
    variants = Counter(name.casefold() for name in names if name in known)
    ids = {
        name: known[name]
        if name in known and variants[name.casefold()] > 1
        else policy_named(spelling[name.casefold()], study.world).pk
        for name in names
    }
    study.policies.add(*ids.values())
    return ids


def _tasks(entries: Sequence[Entry]) -> dict[str, int]:
    names = list(dict.fromkeys(entry.task for entry in entries if entry.task))
    if len(names) > MAX_TASKS:
        raise UserError(
            f"It names {len(names):,} tasks, and the limit is {MAX_TASKS}. If that column tells "
            "prompts or items apart, call it seed."
        )
    return {
        name: (Task.objects.filter(name__iexact=name).first() or add_task(name)).pk
        for name in names
    }


class _Pairs:
    """Pairs of whole imported episodes, made when a judgment first needs them."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self._made: dict[tuple[Any, ...], int | None] = {}

    def of(self, task: int | None, seed: int | None, a: int, b: int) -> int | None:
        key = (task, seed, a, b)
        if key not in self._made:
            self._made[key] = None if seed is None or a == b else self._make(*key)
        return self._made[key]

    def _make(self, task: int | None, seed: int | None, a: int, b: int) -> int | None:
        imported = Episode.objects.filter(task=task, world=self._study.world, seed=seed, batch=None)
        found = list(
            imported.filter(policy__in=(a, b))
            .order_by("policy_id")
            .values("pk", "policy", "steps")[:3]
        )
        if [episode["policy"] for episode in found] != [a, b]:
            return None  # a video is missing, or there are two that the raters might have seen
        first, second = found
        return Pair.objects.get_or_create(
            study=self._study,
            episode_a_id=first["pk"],
            episode_b_id=second["pk"],
            start_a=0,
            start_b=0,
            stop_a=first["steps"],
            stop_b=second["steps"],
            defaults={"policy_a_id": a, "policy_b_id": b, "seed": seed, "wanted": False},
        )[0].pk


def _revise(judgment: Judgment, row: _Row) -> None:
    kept = ("revision", "verdict", "rubric", "reason", "moments")
    judgment.earlier = [*(judgment.earlier or []), {name: getattr(judgment, name) for name in kept}]
    judgment.revision += 1
    judgment.verdict, judgment.reason = row.verdict, row.reason
    judgment.rubric = json.loads(row.rubric or "null")
    judgment.save()

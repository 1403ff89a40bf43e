"""Puts the pairs that would teach most at the front of a study's queue."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from django.db.models import Q
from django.urls import reverse

from jobs.attempts import Attempt
from raters.models import Study
from raters.models.pairs import Clip
from raters.pairing import clip_windows, request_pairs
from raters.serving.taught import taught_episodes
from raters.studies import find_study
from rewardmodel.cache import Report, cached_rows
from rewardmodel.choosing import Candidates, choose
from rewardmodel.demonstrations import learnable
from rewardmodel.evidence import ENCODER, FEWEST_JUDGMENTS, pools
from rewardmodel.fitting import FitSettings, fit
from rewardmodel.material import read_material, record_of
from rewardmodel.opinions import spans_of
from rewardmodel.orders import check_steerable
from rewardmodel.scoring import load_encoder
from rewardmodel.summaries import Span, Summaries
from trajectories.models import Episode

MOST_CANDIDATES = 600  # clips; every two of them are weighed


def ask_pairs(
    study: Study,
    count: int,
    seed: int = 0,
    episodes: Sequence[int] | None = None,
    report: Report | None = None,
) -> int:
    """Choose by a fit to the study's judgments so far, and say how many pairs were asked for.

    `episodes` are those to choose from, if not all of the study's policies'.
    """
    check_steerable(study)
    study.refresh_from_db()
    rng = np.random.default_rng([seed, study.answered])
    candidates = _candidates(study, episodes, rng)
    if not candidates.clips:
        return 0
    material = read_material([each for pool in pools(study) for each in record_of(pool.judgments)])
    opinions, encoder = material.opinions, load_encoder(ENCODER, study.world)
    ensemble, summaries = None, Summaries(encoder, [], [])
    if sum(each.decided and each.weight > 0 for each in opinions) >= FEWEST_JUDGMENTS:
        ids = sorted({*material.sittings, *(clip.episode for clip in candidates.clips)})
        spans = [*spans_of(opinions), *candidates.clips]
        summaries = Summaries(encoder, spans, cached_rows(encoder, ids, report))
        ensemble = fit(summaries, opinions, FitSettings(), seed)
    chosen = choose(ensemble, summaries, candidates, _asked(study, candidates), count, rng)
    request_pairs(
        study, [(Clip(*a[:3]), Clip(*b[:3]), count - rank) for rank, (a, b) in enumerate(chosen)]
    )
    return len(chosen)


def choose_pairs(attempt: Attempt) -> dict[str, Any]:
    study = find_study(attempt.settings["study"])
    pairs = ask_pairs(study, attempt.settings["count"], report=attempt.progress)
    return {
        "study": study.name,
        "pairs": pairs,
        "summary": f"Pairs chosen for raters of {study} to see next: {pairs:,}.",
        "links": [{"label": "See the pairs", "url": reverse("studies:pairs", args=[study.pk])}],
    }


def _asked(study: Study, candidates: Candidates) -> list[tuple[Span, Span]]:
    """Also those that are on a rater's screen now, and those that nobody could tell."""
    known = {clip[:3]: clip for clip in candidates.clips}
    columns = [f"{name}_{side}" for side in "ab" for name in ("episode", "start", "stop")]
    shown = study.pairs.filter(Q(taken__gt=0) | Q(withheld=True)).values_list(*columns)
    stranger = Span(0, 0, 0, False)
    return [(known.get(row[:3], stranger), known.get(row[3:], stranger)) for row in shown]


def _candidates(study: Study, ids: Sequence[int] | None, rng: np.random.Generator) -> Candidates:
    assert study.task is not None
    shown = learnable(Episode.objects.all(), study.task, study.world)
    shown = shown.exclude(pk__in=taught_episodes(study)).exclude(video="", video_error__gt="")
    if ids is None:
        shown = shown.filter(policy__in=study.policies.all())
    if study.clip_seconds is None:
        shown = shown.filter(incomplete=False)
    wanted = None if ids is None else set(ids)
    seeds = None if study.seeds is None or ids is not None else set(study.seeds)
    columns = shown.order_by("pk").values_list("pk", "policy", "seed", "steps", "incomplete")
    rows = [
        row
        for row in columns
        if (wanted is None or row[0] in wanted) and (seeds is None or row[2] in seeds)
    ]
    latest = max((policy for _, policy, *_ in rows), default=None)
    newest = {pk for pk, policy, *_ in rows if policy == latest}
    clips = [
        Span(pk, start, stop, stop == steps and not incomplete)
        for pk, _, _, steps, incomplete in rows
        for start, stop, *_ in clip_windows(steps, steps, study.clip_seconds)
    ]
    if len(clips) > MOST_CANDIDATES:
        # Half of them are the newest policy's, however many older episodes there are.
        new = np.array([clip.episode in newest for clip in clips])
        odds = 1 / np.where(new, new.sum(), (~new).sum())
        kept = rng.choice(len(clips), MOST_CANDIDATES, replace=False, p=odds / odds.sum())
        clips = [clips[at] for at in sorted(kept)]
    return Candidates(clips, newest)

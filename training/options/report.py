"""The run that finds options in stored episodes, and checks them against any that are named."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from django.template.defaultfilters import pluralize
from django.urls import reverse

from jobs.attempts import Attempt
from training.algorithms.change_points import Recording
from training.algorithms.discovery import Repertoire, find_repertoire
from training.algorithms.option_trial import try_repertoire
from training.labelling import actions_to_clone
from training.options.orders import episodes_of
from trajectories.footage import episode_events
from trajectories.models import Episode
from worlds.playthrough import OptionSpan
from worlds.tasks import STEPS_PER_SECOND

MOST_EPISODES = 500  # drawn from a larger set, since more would change little
HELD_OUT_EVERY = 5  # seeds


@dataclass(frozen=True)
class _Played:
    episode: int
    recording: Recording
    named: list[OptionSpan]
    held_out: bool


def discover(attempt: Attempt) -> dict[str, Any]:
    settings, seed, played = attempt.settings, attempt.run.seed, list(_gather(attempt))
    fitted = [each.recording for each in played if not each.held_out]
    held_out = [(each.recording, each.named) for each in played if each.held_out]
    repertoire = find_repertoire(fitted, seed)
    options = _usage(repertoire, played)
    result = {
        "episodes": len(played),
        "held_out": len(held_out),
        "options": options,
        "bits_about_progress": repertoire.information,
        "agreement": None,
        "fixed_cuts": None,
    }
    lines = [
        f"Found {len(options)} option{pluralize(len(options))} in {len(played):,} "
        f"{settings['task']} episode{pluralize(len(played))} by {settings['policy']}, in the "
        f"{settings['world']} world."
    ]
    if held_out:
        ours, fixed = try_repertoire(repertoire, fitted, held_out, seed)
        result |= {"agreement": asdict(ours), "fixed_cuts": asdict(fixed)}
        lines.append(
            f"Against the options named in {len(held_out):,} held out: adjusted mutual information "
            f"{ours.adjusted_mutual_information:.2f} and boundary F1 {ours.boundary_f1:.2f}. "
            f"Cuts of a fixed length get {fixed.adjusted_mutual_information:.2f} and "
            f"{fixed.boundary_f1:.2f}."
        )
    else:
        lines.append(
            f"Agreement is measured only where episodes of {HELD_OUT_EVERY} or more seeds name "
            "options of their own."
        )
    link = {"label": "See the options", "url": reverse("options", args=[attempt.run.pk])}
    return result | {"summary": "\n".join(lines), "links": [link]}


def _gather(attempt: Attempt) -> Iterator[_Played]:
    ids = episodes_of(**attempt.settings).order_by("pk").values_list("pk", flat=True)
    drawn = np.random.default_rng(attempt.run.seed).permutation(list(ids))[:MOST_EPISODES].tolist()
    episodes = Episode.objects.filter(pk__in=drawn).select_related("task", "trace").order_by("pk")
    seeds: dict[int | None, int] = {}
    for done, episode in enumerate(episodes.iterator(chunk_size=20)):
        attempt.progress(done / len(drawn), "Reading the episodes")
        actions = actions_to_clone(episode)
        assert actions is not None
        named = episode.trace.options if hasattr(episode, "trace") else []
        # Two plays of one seed are alike or the same, so they stay on one side.
        place = seeds.setdefault(episode.seed, len(seeds))
        held_out = bool(named) and place % HELD_OUT_EVERY == HELD_OUT_EVERY - 1
        spans = [OptionSpan(span["start"], span["option"]) for span in named]
        yield _Played(episode.pk, (actions, episode_events(episode)), spans, held_out)


def _usage(repertoire: Repertoire, played: list[_Played]) -> list[dict[str, Any]]:
    """How much each option is used, and where its longest span can be watched."""
    uses: defaultdict[str, list[tuple[int, int, int]]] = defaultdict(list)
    for each in played:
        spans = repertoire.spans(each.recording)
        lengths = np.diff([span.start for span in spans], append=len(each.recording[0])).tolist()
        for span, steps in zip(spans, lengths, strict=True):
            uses[span.option].append((steps, each.episode, span.start))
    total = sum(len(each.recording[0]) for each in played)
    rows = []
    for name in filter(uses.__contains__, repertoire.names):
        steps, (_, episode, start) = sum(use[0] for use in uses[name]), max(uses[name])
        rows.append(
            {
                "name": name,
                "share": steps / total,
                "mean_seconds": steps / len(uses[name]) / STEPS_PER_SECOND,
                "example": {"episode": episode, "step": start},
            }
        )
    return rows

"""Tries discovery on recordings whose true options are known, beside cuts of a fixed length."""

from collections.abc import Sequence
from functools import partial

from training.algorithms.agreement import Agreement, agreement, changes
from training.algorithms.change_points import Recording, cut_evenly
from training.algorithms.discovery import DiscoverySettings, Repertoire, find_repertoire
from worlds.playthrough import OptionSpan


def try_repertoire(
    repertoire: Repertoire,
    fitted: Sequence[Recording],
    held_out: Sequence[tuple[Recording, list[OptionSpan]]],
    seed: int,
) -> tuple[Agreement, Agreement]:
    """Its agreement with the true spans of the held-out recordings, and then the baseline's.

    The baseline is told how long true options last on average, and is clustered the same way.
    """
    recordings, true = zip(*held_out, strict=True)
    steps = [len(actions) for actions, _ in recordings]
    spans = sum(
        1 + len(changes(each, length - 1)) for each, length in zip(true, steps, strict=True)
    )
    evenly = DiscoverySettings(cutting=partial(cut_evenly, steps=sum(steps) // spans))
    ours, fixed = (
        agreement([tried.spans(recording) for recording in recordings], true, steps)
        for tried in (repertoire, find_repertoire(fitted, seed, evenly))
    )
    return ours, fixed

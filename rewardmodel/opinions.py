"""Every kind of feedback, as weighted comparisons between two spans."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from rewardmodel.summaries import Span
from worlds.tasks import STEPS_PER_SECOND

# The weight of each comparison that is derived from an answer, where the verdict itself has 1.
_BOTH_BAD, _RUBRIC, _BETTER_AT, _MOMENT, _EARLY_STOP = 0.3, 0.3, 0.3, 0.2, 0.1
_RIVALS = 2  # clips of other judgments that one clip is set against
_MOMENT_REACH = STEPS_PER_SECOND  # steps either side of a mark, since people press late or early
_GOLDEN = 0.618034  # its multiples spread evenly, with no random state


class Mark(NamedTuple):
    side: int
    step: int
    good: bool


@dataclass(frozen=True)
class Opinion:
    """One judgment."""

    clips: tuple[Span, Span]
    label: float  # the chance that the first is better: 1, 0, or 0.5 for a tie
    weight: float = 1.0  # its rater's reliability
    both_bad: bool = False
    merits: Sequence[Mapping[str, bool]] = ()  # each side's rubric answers; true is the good one
    better_at: Sequence[float] = ()  # a label for each "Which side was better at ...?"
    marks: Sequence[Mark] = ()

    @property
    def decided(self) -> bool:
        return self.label != 0.5

    @property
    def winner(self) -> Span:
        return self.clips[self.label < 0.5]

    @property
    def loser(self) -> Span:
        return self.clips[self.label >= 0.5]


class Comparison(NamedTuple):
    first: Span
    second: Span
    label: float
    weight: float


def comparisons(opinions: Sequence[Opinion], seed: int) -> list[Comparison]:
    trusted, rng = [opinion for opinion in opinions if opinion.weight > 0], Random(seed)
    own = [comparison for opinion in trusted for comparison in _within(opinion)]
    return [*own, *_below_winners(trusted, rng), *_by_rubric(trusted, rng)]


def spans_of(opinions: Sequence[Opinion]) -> list[Span]:
    """All that the comparisons of these opinions, or of some of them, can name."""
    return [span for opinion in opinions for each in _within(opinion) for span in each[:2]]


def _within(opinion: Opinion) -> Iterator[Comparison]:
    weight = opinion.weight
    yield Comparison(*opinion.clips, opinion.label, weight)
    if opinion.better_at:
        label = sum(opinion.better_at) / len(opinion.better_at)
        yield Comparison(*opinion.clips, label, _BETTER_AT * weight)
    for side, step, good in opinion.marks:
        clip = opinion.clips[side]
        after = clip._replace(stop=min(step + _MOMENT_REACH, clip.stop))
        # Well before it: what a mark is for has often been in view for some time.
        before = _cut(clip._replace(stop=step - _MOMENT_REACH), 1.0)
        if clip.start < before.stop < after.stop:
            yield Comparison(after, before, float(good), _MOMENT * weight / len(opinion.marks))
    # Nobody rates an episode that stops at once, yet a planner can. A winner beats its own start.
    if opinion.decided and (winner := opinion.winner).ends and not winner.start:
        yield Comparison(winner, _cut(winner, 0.5), 1.0, _EARLY_STOP * weight)


def _cut(clip: Span, most: float) -> Span:
    """Its beginning, up to the share `most` of it."""
    kept = most * (clip.stop * _GOLDEN % 1) * clip.steps
    return clip._replace(stop=clip.start + 1 + int(kept) if clip.steps > 0 else clip.start)


def _below_winners(opinions: Sequence[Opinion], rng: Random) -> Iterator[Comparison]:
    """Two equally bad clips are more than a tie: both are worse than one that won somewhere."""
    poor = [(clip, each.weight) for each in opinions if each.both_bad for clip in each.clips]
    bad = {clip for clip, _ in poor}
    if winners := [each for each in opinions if each.decided and each.winner not in bad]:
        for clip, weight in poor * _RIVALS:
            rival = rng.choice(winners)
            yield Comparison(rival.winner, clip, 1.0, _BOTH_BAD * weight * rival.weight)


def _by_rubric(opinions: Sequence[Opinion], rng: Random) -> Iterator[Comparison]:
    """A clip beats any other that has no merit that it lacks, and lacks one that it has."""
    answered = [
        (clip, merits, opinion.weight)
        for opinion in opinions
        for clip, merits in zip(opinion.clips, opinion.merits, strict=False)
        if merits
    ]
    for clip, merits, weight in answered * _RIVALS:
        rival, theirs, trust = rng.choice(answered)
        gaps = {merits[key] - theirs[key] for key in merits.keys() & theirs.keys()} - {0}
        if len(gaps) == 1 and rival != clip:
            yield Comparison(clip, rival, float(gaps == {1}), _RUBRIC * weight * trust)

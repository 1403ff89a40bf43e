"""What an operator picks out of a study: gold, practice and examples, and what needs repair."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.db.models import Count, Exists, Max, Min, OuterRef, Q, QuerySet

from raters.models import DECIDED, Example, Pair, Role, Study, Verdict, counted_judgments
from raters.pairing import pair_of_endings
from raters.serving.ledger import locked, update_wanted
from raters.serving.taught import blind_work, showing, taught_episodes
from trajectories.footage import request_videos
from trajectories.models import Episode
from worlds.errors import UserError

UNANIMOUS = 3  # opinions, at the least
PROMOTED_AT_ONCE = 10
MAX_EXAMPLES = 8
PRACTICE = 3  # pairs that are suggested


@contextmanager
def _teaching(study_id: int) -> Iterator[Study]:
    """`locked`, for a change to what raters are told. One that takes the last work is undone."""
    with locked(study_id) as study:
        before, had_work = taught_episodes(study), blind_work(study).exists()
        yield study
        after = taught_episodes(study)
        if after - before and had_work and not blind_work(study).exists():
            raise UserError(
                "That would leave nothing to rate, since an episode in an example or in practice "
                "is kept out of the work. Add episodes to the study first."
            )
        update_wanted(study, study.pairs.filter(showing(before ^ after)))


def set_role(pair: Pair, role: str, expected: str = "", feedback: str = "") -> None:
    """Make a pair gold or practice, with its right answer, or ordinary work again."""
    if role == Role.WORK:
        expected = feedback = ""
    elif expected not in (*DECIDED, Verdict.TIE, Verdict.BOTH_BAD):
        raise UserError("A gold or practice pair needs its right answer.")
    elif not pair.ready:
        raise UserError("Both videos must exist before a pair can be gold or practice.")
    with _teaching(pair.study_id) as study:
        changed = Pair.objects.filter(pk=pair.pk)
        changed.update(role=role, expected=expected, feedback=feedback, priority=0)
        update_wanted(study, changed)
        study.has_gold = study.pairs.filter(role=Role.GOLD).exists()
    pair.refresh_from_db()


def promote_unanimous(study: Study, most: int = PROMOTED_AT_ONCE) -> int:
    """Make gold of the pairs on which most raters all chose one side. Say how many there were."""
    answers = counted_judgments(study, unsure=True).filter(pair__role=Role.WORK, pair__ready=True)
    pairs = answers.values("pair").annotate(
        count=Count("pk"), low=Min("verdict"), high=Max("verdict")
    )
    agreed = Q(low=Verdict.A, high=Verdict.A) | Q(low=Verdict.B, high=Verdict.B)
    chosen = pairs.filter(agreed, count__gte=UNANIMOUS).order_by("-count", "pair")[:most]
    verdicts = dict(chosen.values_list("pair", "low"))
    for pair in Pair.objects.filter(pk__in=verdicts):
        set_role(pair, Role.GOLD, verdicts[pair.pk])
    return len(verdicts)


def set_withheld(pair: Pair, withheld: bool) -> None:
    with locked(pair.study_id) as study:
        changed = Pair.objects.filter(pk=pair.pk)
        changed.update(withheld=withheld)
        update_wanted(study, changed)
    pair.refresh_from_db()


def add_example(study: Study, episode: Episode, good: bool, note: str = "") -> Example:
    if episode.task_id != study.task_id or not episode.video:
        raise UserError("An example is an episode of the study's task that has a video.")
    if study.examples.exclude(episode=episode).count() >= MAX_EXAMPLES:
        raise UserError(f"The instructions hold at most {MAX_EXAMPLES} examples.")
    fields = {"good": good, "note": note}
    with _teaching(study.pk):
        return study.examples.update_or_create(episode=episode, defaults=fields)[0]


def remove_example(example: Example) -> None:
    with _teaching(example.study_id):
        example.delete()


@transaction.atomic
def suggest_teaching(study: Study) -> None:
    """Pick a good and a bad example and a few practice pairs by the judge's verdicts.

    Practice is added only while half of the study's work is left.
    """
    filmed = study.episodes.exclude(video="")
    good = list(filmed.filter(success=True).order_by("-score", "pk")[: PRACTICE + 1])
    bad = list(filmed.filter(success=False).order_by("score", "pk")[: PRACTICE + 1])
    if not good or not bad:
        raise UserError("That needs videos of both a success and a failure, by the world's judge.")
    add_example(study, good[-1], True, "This player completes the task.")
    add_example(study, bad[-1], False, "This player does not complete it.")
    half = study.pairs.filter(role=Role.WORK).count() / 2
    for success in good[:PRACTICE]:
        if failure := next((one for one in bad if one.seed != success.seed), None):
            bad.remove(failure)
            if blind_work(study).exclude(showing([success.pk, failure.pk])).count() < half:
                continue
            pair = pair_of_endings(study, success.pk, failure.pk)
            expected = Verdict.A if pair.episode_a_id == success.pk else Verdict.B
            set_role(pair, Role.PRACTICE, expected, "Only one completes the task: see the endings.")


def failed_videos(study: Study) -> QuerySet[Episode]:
    """Episodes whose pairs are held back because their video could not be made."""
    # By its pairs, since a requested pair may hold episodes of policies outside the study.
    held_back = study.pairs.filter(ready=False)
    as_a, as_b = (held_back.filter(**{f"episode_{clip}": OuterRef("pk")}) for clip in "ab")
    return Episode.objects.filter(Exists(as_a) | Exists(as_b), video="").exclude(video_error="")


def retry_videos(study: Study) -> None:
    request_videos(failed_videos(study))

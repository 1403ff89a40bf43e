"""What an operator picks out of a study: gold, practice and examples, and what needs repair."""

from django.db.models import Count, Max, Min, Q, QuerySet

from raters.models import DECIDED, Example, Pair, Role, Study, Verdict, counted_judgments
from raters.pairing import pair_of_endings
from raters.serving.ledger import locked, update_wanted
from trajectories.footage import request_videos
from trajectories.models import Episode
from worlds.errors import UserError

UNANIMOUS = 3  # opinions, at the least
PROMOTED_AT_ONCE = 10
MAX_EXAMPLES = 8
PRACTICE = 3  # pairs that are suggested


def set_role(pair: Pair, role: str, expected: str = "", feedback: str = "") -> None:
    """Make a pair gold or practice, with its right answer, or ordinary work again."""
    if role == Role.WORK:
        expected = feedback = ""
    elif expected not in (*DECIDED, Verdict.TIE, Verdict.BOTH_BAD):
        raise UserError("A gold or practice pair needs its right answer.")
    elif not pair.ready:
        raise UserError("Both videos must exist before a pair can be gold or practice.")
    with locked(pair.study_id) as study:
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
    return study.examples.update_or_create(episode=episode, defaults=fields)[0]


def suggest_teaching(study: Study) -> None:
    """Pick a good and a bad example and a few practice pairs by the judge's verdicts.

    The practice pairs are new ones, across seeds, so that the study loses none of its clear pairs.
    """
    filmed = study.episodes.exclude(video="")
    good = list(filmed.filter(success=True).order_by("-score", "pk")[: PRACTICE + 1])
    bad = list(filmed.filter(success=False).order_by("score", "pk")[: PRACTICE + 1])
    if not good or not bad:
        raise UserError("That needs videos of both a success and a failure, by the world's judge.")
    add_example(study, good[-1], True, "This player completes the task.")
    add_example(study, bad[-1], False, "This player does not complete it.")
    for success in good[:PRACTICE]:
        if failure := next((one for one in bad if one.seed != success.seed), None):
            bad.remove(failure)
            pair = pair_of_endings(study, success.pk, failure.pk)
            expected = Verdict.A if pair.episode_a_id == success.pk else Verdict.B
            set_role(pair, Role.PRACTICE, expected, "Only one completes the task: see the endings.")


def failed_videos(study: Study) -> QuerySet[Episode]:
    """Episodes whose pairs are held back because their video could not be made."""
    return study.episodes.filter(video="").exclude(video_error="")


def retry_videos(study: Study) -> None:
    episodes = list(failed_videos(study))
    Episode.objects.filter(pk__in=[episode.pk for episode in episodes]).update(video_error="")
    request_videos(episodes)

"""What a round asks of raters, and whether they have given it."""

from django.db.models import Exists, OuterRef
from django.utils import timezone

from raters.enrolling import invite
from raters.models import Role, Study, counted_judgments
from raters.studies import create_study, set_state
from training.rounds.models import Round

# What the duel takes over from the study, so that the same people can rate it in the same way.
_INHERITED = (
    "quota",
    "hourly_pay",
    "reasons",
    "reason_length",
    "instructions",
    "consent",
    "min_watch_seconds",
    "invitation_only",
)


def judgments_given(study: Study) -> int:
    """Even "can't tell" counts here: it cost a rater as much as any answer."""
    return counted_judgments(study, unsure=True).count()


def awaited_study(round: Round) -> Study | None:
    """The study in which the round is waiting for people, if it is."""
    if round.improvement.simulate:
        return None
    studies = {Round.Stage.RATE: round.improvement.study, Round.Stage.DUEL: round.duel}
    return studies.get(Round.Stage(round.stage))


def shortfall(round: Round) -> int:
    """How many more judgments it waits for. A duel may stop sooner."""
    study = awaited_study(round)
    if study is None:
        return 0
    closed = study.state == Study.State.CLOSED
    if round.stage == Round.Stage.DUEL:
        answered = Exists(counted_judgments(study, unsure=True).filter(pair=OuterRef("pk")))
        unanswered = study.pairs.filter(~answered, role=Role.WORK, withheld=False)
        return 0 if closed else unanswered.count()
    missing = max(round.judgments - judgments_given(study), 0)
    # Closing the study says that this is all, but a round with nothing new would repeat the last.
    return 0 if closed and missing < round.improvement.judgments else missing


def open_duel(round: Round, name: str, seeds: list[int]) -> Study:
    """One opinion on each seed's two whole episodes."""
    study = round.improvement.study
    assert study.task and round.challenger
    duel = create_study(
        name,
        study.task.name,
        [round.champion.name],
        challenger=round.challenger.name,
        world=study.world,
        seeds=seeds,
        simulated=bool(round.improvement.simulate),
        opinions=1,
        **{setting: getattr(study, setting) for setting in _INHERITED},
    )
    if not duel.simulated and study.invitations.filter(expires_at__gt=timezone.now()).exists():
        invite(duel)
    return duel


def close_duel(duel: Study) -> None:
    if duel.state != Study.State.CLOSED:
        set_state(duel, Study.State.CLOSED)

"""How a person comes into a study, and the code that they leave with."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta

from django.db.models import F, QuerySet
from django.utils import timezone

from raters.models import Enrolment, Invitation, Judgment, Rater, Study
from raters.serving.ledger import locked
from worlds.errors import UserError

Outcome = Enrolment.Outcome
INVITATION_DAYS = 30
MAX_INVITATION_DAYS = 365
LONGEST_BRIEFING = timedelta(minutes=10)  # that is paid for
PROLIFIC_ARRIVAL = (
    "PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"
)
PROLIFIC_EXIT = "https://app.prolific.com/submissions/complete"


@dataclass(frozen=True)
class Arrival:
    """What Prolific adds to an invitation's address. All empty for anybody else."""

    participant: str = ""
    study: str = ""
    session: str = ""

    @classmethod
    def read(cls, query: Mapping[str, object]) -> "Arrival":
        values = [str(query.get(name, "")) for name in ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")]
        if not all(re.fullmatch(r"[A-Za-z0-9_-]{0,64}", value) for value in values):
            raise UserError("This link does not carry a Prolific id. Open the study from Prolific.")
        return cls(*values)


def studies_for_people() -> QuerySet[Study]:
    return Study.objects.filter(simulated=False).exclude(kind=Study.Kind.IMPORTED)


def walk_in_studies() -> QuerySet[Study]:
    """Those that anybody with an account may rate in."""
    return studies_for_people().filter(state=Study.State.OPEN, invitation_only=False)


def invite(study: Study, days: int = INVITATION_DAYS) -> Invitation:
    if not studies_for_people().filter(pk=study.pk).exists():
        raise UserError("People cannot join a study of simulated or imported judgments.")
    if not 1 <= days <= MAX_INVITATION_DAYS:
        raise UserError(f"An invitation lasts 1 to {MAX_INVITATION_DAYS} days.")
    return study.invitations.create(expires_at=timezone.now() + timedelta(days=days))


def revoke(invitation: Invitation) -> None:
    """Nobody new can join by it. Those who did can still come back for their code."""
    invitation.expires_at = min(invitation.expires_at, timezone.now())
    invitation.save(update_fields=["expires_at"])


def walk_in(study: Study, rater: Rater) -> Enrolment:
    """Enrol an account holder. They start at once unless the study has something to tell them."""
    briefed = not (study.consent or study.instructions or study.examples.exists())
    return study.enrolments.get_or_create(rater=rater, defaults={"briefed": briefed})[0]


def returning(study: Study, rater: Rater | None, arrival: Arrival) -> Enrolment | None:
    """The enrolment that this visitor already has, in this browser or by way of Prolific."""
    own = study.enrolments.filter(rater=rater).first() if rater else None
    if not arrival.participant:
        return own
    found = study.enrolments.filter(prolific_id=arrival.participant).select_related("rater").first()
    # A session is one submission. Another would be paid again for the same work, and other
    # researchers know a participant's id too.
    if found and found.prolific_session != arrival.session:
        raise UserError(
            "This Prolific id has already joined, in another submission. Go back to that one, and "
            "return this one on Prolific."
        )
    if found and found.rater.user_id and found != own:
        raise UserError("This Prolific id has already joined. Go back to where you started it.")
    return found


def join(
    invitation: Invitation, rater: Rater | None, arrival: Arrival, releasable: bool
) -> Enrolment:
    """Enrol somebody who has just consented. Pressing the button twice enrols them once."""
    with locked(invitation.study_id) as study:
        if enrolment := returning(study, rater, arrival):
            return enrolment
        if rater and arrival.participant and rater.user_id is None:
            # Two participants who share a browser are two raters.
            others = rater.enrolments.exclude(prolific_id=arrival.participant)
            rater = None if others.exists() else rater
        enrolment, _ = study.enrolments.update_or_create(
            rater=rater or Rater.objects.create(),
            defaults={
                "prolific_id": arrival.participant,
                "prolific_study": arrival.study,
                "prolific_session": arrival.session,
            },
        )
        consent(enrolment, releasable)
    return enrolment


def consent(enrolment: Enrolment, releasable: bool) -> None:
    """Record consent to take part, and whether their answers, past ones too, may be published."""
    with locked(enrolment.study_id):
        enrolment.consented_at = enrolment.consented_at or timezone.now()
        enrolment.releasable = releasable
        enrolment.save(update_fields=("consented_at", "releasable"))
        answers = Judgment.objects.filter(rater=enrolment.rater_id, study=enrolment.study_id)
        answers.update(releasable=releasable)


def finish_briefing(enrolment: Enrolment, video_plays: bool) -> None:
    """A rater whose browser cannot play the videos is screened out before any work."""
    reading = min(timezone.now() - enrolment.created_at, LONGEST_BRIEFING)
    Enrolment.objects.filter(pk=enrolment.pk, briefed=False).update(
        briefed=True,
        outcome=Outcome.WORKING if video_plays else Outcome.SCREENED_OUT,
        active_seconds=F("active_seconds") + reading.total_seconds(),
    )


def leaving_code(study: Study, enrolment: Enrolment) -> str:
    """Running out of pairs is no fault of the rater's, and nor is leaving a study with no quota."""
    if enrolment.outcome == Outcome.WORKING:
        return ""
    if enrolment.outcome == Outcome.SCREENED_OUT:
        return study.screen_out_code
    left_freely = enrolment.outcome == Outcome.STOPPED and study.quota is None
    complete = left_freely or enrolment.outcome in (Outcome.FINISHED, Outcome.OUT_OF_PAIRS)
    return study.completion_code if complete and enrolment.answered else study.partial_code

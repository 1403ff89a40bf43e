"""Erasing what could identify a rater, and keeping their answers."""

import secrets
from contextlib import ExitStack
from functools import partial
from typing import Any

from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import User
from django.contrib.contenttypes.models import ContentType
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Q

from arena.upkeep.redaction import rename_in_reports
from arena.upkeep.references import names_in_jobs
from jobs.models import Job
from raters.exchange import exporting
from raters.models import Assignment, Enrolment, Rater
from raters.models.people import new_pseudonym
from raters.serving import leases
from raters.serving.ledger import locked
from worlds.errors import UserError


def find_rater(name: str) -> Rater:
    """By pseudonym, account, Prolific id, or the name in an imported table."""
    name = name.strip()
    if not name or not name.isprintable():
        raise UserError("Name the rater by pseudonym, account, Prolific id or imported name.")
    on_prolific = Enrolment.objects.filter(prolific_id=name).values("rater")
    named = Q(pseudonym=name) | Q(user__username=name) | Q(label=name) | Q(pk__in=on_prolific)
    found = list(Rater.objects.filter(named).order_by("pk"))
    if not found:
        raise UserError(f"No rater is known as {name[:200]!r}. The Raters page can search.")
    if set(found) - set(same_person(found[0])):
        listed = ", ".join(rater.pseudonym for rater in found[:12])
        raise UserError(f"Several raters are known as {name!r}. Name one of: {listed}.")
    return found[0]


def same_person(rater: Rater) -> list[Rater]:
    """A guest is a new rater in each browser, and only a Prolific id ties those together."""
    ids = rater.enrolments.exclude(prolific_id="").values("prolific_id")
    others = Enrolment.objects.filter(prolific_id__in=ids).values("rater")
    return list(Rater.objects.filter(Q(pk=rater.pk) | Q(pk__in=others)).order_by("pk"))


def erase_rater(rater: Rater) -> dict[str, Any]:
    """Their verdicts go on counting, under a pseudonym that no sheet or cookie has."""
    if rater.simulated:
        raise UserError(f"{rater} is simulated, and has no personal data.")
    with transaction.atomic(), ExitStack() as locks:
        raters = same_person(rater)
        enrolments = Enrolment.objects.filter(rater__in=raters)
        for study in sorted(set(enrolments.values_list("study", flat=True))):
            theirs = Assignment.objects.filter(enrolment__in=enrolments.filter(study=study))
            leased = theirs.filter(state=Assignment.State.LEASED)
            leases.release(locks.enter_context(locked(study)), leased)
        working = enrolments.filter(outcome=Enrolment.Outcome.WORKING)
        working.update(outcome=Enrolment.Outcome.STOPPED)
        enrolments.update(prolific_id="", prolific_study="", prolific_session="", releasable=False)
        judgments = sum(map(_forget, raters))
        _remove_exports(raters[0])
    rater.refresh_from_db()
    summary = f"Erased. {judgments:,} judgment{'s' * (judgments != 1)} kept, now under {rater}."
    return {"rater": rater.pseudonym, "judgments": judgments, "summary": summary}


def _forget(rater: Rater) -> int:
    """Give the number of their judgments."""
    for judgment in rater.judgments.filter(earlier__isnull=False).only("earlier", "rater"):
        judgment.earlier = [{**answer, "reason": ""} for answer in judgment.earlier or ()]
        judgment.save(update_fields=["earlier"])
    rename_in_reports(rater.pseudonym, pseudonym := new_pseudonym())
    # An imported study tells its workers apart by label, so an empty one would merge them.
    Rater.objects.filter(pk=rater.pk).update(
        pseudonym=pseudonym,
        label=f"erased-{secrets.token_hex(4)}",
        user=None,
        exclusion_reason="",
    )
    if rater.user and not rater.user.is_staff:  # an operator's account is more than a rater's
        accounts = ContentType.objects.get_for_model(User)
        LogEntry.objects.filter(content_type=accounts, object_id=str(rater.user.pk)).delete()
        rater.user.delete()
    return rater.judgments.update(reason="", releasable=False)


def _remove_exports(rater: Rater) -> None:
    """Any that was made since they came may hold their words."""
    since = Job.objects.filter(kind=exporting.KIND, finished_at__gte=rater.created_at)
    for name in names_in_jobs(since):
        transaction.on_commit(partial(default_storage.delete, name), robust=True)

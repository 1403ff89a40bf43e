"""Keeps a study supplied with chosen pairs. Raters are served the last choice meanwhile."""

from django.db import transaction
from django.db.models import F

from jobs.models import ACTIVE
from jobs.queueing import create_jobs, send
from raters.models import Study
from rewardmodel.models import Steering
from rewardmodel.orders import MOST_PAIRS, PAIRS, check_steerable

_FRESH_ANSWERS = 10  # before pairs are chosen again


def steer(study: Study, on: bool) -> None:
    if not on:
        Steering.objects.filter(study=study).delete()
        return
    check_steerable(study)
    Steering.objects.get_or_create(study=study)
    order_choices()


def order_choices() -> None:
    """One job for each open study that has had enough answers since its last."""
    due = Steering.objects.filter(study__state=Study.State.OPEN, study__answered__gte=F("due_at"))
    for steering in due.exclude(job__state__in=ACTIVE).select_related("study"):
        study, mine = steering.study, Steering.objects.filter(pk=steering.pk)
        # A few answers change a model of thousands very little.
        wait = max(_FRESH_ANSWERS, study.answered // 50)
        with transaction.atomic():
            if mine.filter(due_at=steering.due_at).update(due_at=study.answered + wait):
                settings = {"study": study.name, "count": min(max(PAIRS, 2 * wait), MOST_PAIRS)}
                jobs = create_jobs("choose_pairs", [settings])
                mine.update(job=jobs[0])
                send(jobs)

"""The counts that the status command and the API give."""

from typing import Any

from django.db.models import Count

from jobs.models import Job, State
from jobs.recovery import live_workers
from raters.models import Judgment
from trajectories.models import Episode


def status() -> dict[str, Any]:
    jobs = dict(Job.objects.values_list("state").annotate(Count("pk")))
    return {
        "jobs": {state: jobs.get(state, 0) for state in State.values},
        "workers": dict(live_workers().values_list("queue").annotate(Count("pk"))),
        "episodes": Episode.objects.count(),
        "judgments": Judgment.objects.count(),
        "simulated_judgments": Judgment.objects.filter(study__simulated=True).count(),
    }

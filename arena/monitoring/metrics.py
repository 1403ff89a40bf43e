"""Prometheus metrics, read from the database so that one address speaks for every process."""

import shutil
from collections.abc import Iterator, Mapping
from datetime import timedelta
from itertools import product
from typing import Any

from django.conf import settings
from django.db.models import Count, Min, Q
from django.db.models.functions import Coalesce
from django.http import HttpResponse
from django.utils import timezone
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from rest_framework.request import Request
from rest_framework.views import APIView

from arena.monitoring.health import readiness
from arena.monitoring.pulse import SCHEDULER
from jobs.kinds import KINDS, QUEUES
from jobs.models import ACTIVE, Job, State
from jobs.recovery import live_workers
from raters.models import Enrolment, Judgment, Study
from trajectories.models import Crash, Episode

LATELY = timedelta(minutes=5)


class Metrics(APIView):
    """Queue depth, job age, judgments and failures, in Prometheus's text format."""

    for_monitors = True

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        return super().perform_content_negotiation(request, force=True)  # scrapers ask for text

    @extend_schema(responses={(200, "text/plain"): OpenApiTypes.STR})
    def get(self, request: Request) -> HttpResponse:
        return HttpResponse(generate_latest(Install()), content_type=CONTENT_TYPE_PLAIN_0_0_4)


class Install(Collector):
    def collect(self) -> Iterator[Metric]:
        yield from _queues()
        yield from _failures()
        yield from _rating()
        checks = {(name,): passed for name, passed in readiness().items()}
        yield _gauge("arena_check_passed", "The checks of /ready/.", ["check"], checks)
        free = shutil.disk_usage(settings.ARENA_HOME).free
        yield GaugeMetricFamily("arena_disk_free_bytes", "Of this server's data folder.", free)


def _queues() -> Iterator[Metric]:
    # Every series is there even at zero, since an alert on an absent one never fires.
    counts: dict[tuple[str, ...], float] = dict.fromkeys(product(QUEUES, map(str, ACTIVE)), 0)
    ages = dict(counts)
    active = Job.objects.filter(state__in=ACTIVE).values_list("queue", "state")
    since = Min(Coalesce("started_at", "created_at"))
    for queue, state, count, oldest in active.annotate(Count("pk"), since=since):
        counts[queue, state] = count
        ages[queue, state] = max((timezone.now() - oldest).total_seconds(), 0)
    labels = ["queue", "state"]
    yield _gauge("arena_jobs", "Jobs that wait or run.", labels, counts)
    yield _gauge("arena_oldest_job_age_seconds", "Of those jobs.", labels, ages)
    live = dict(live_workers().values_list("queue").annotate(Count("pk")))
    workers = {(queue,): live.get(queue, 0) for queue in (*QUEUES, SCHEDULER)}
    yield _gauge("arena_workers", "Live workers, and schedulers.", ["queue"], workers)
    cramped = live_workers().filter(short_of_room=True).values("name").distinct().count()
    yield GaugeMetricFamily("arena_workers_short_of_room", "Paused by a full disk.", cramped)


def _failures() -> Iterator[Metric]:
    failed = dict(Job.objects.filter(state=State.FAILED).values_list("kind").annotate(Count("pk")))
    by_kind = {(kind,): failed.get(kind, 0) for kind in KINDS | failed}
    yield _gauge("arena_failed_jobs", "Jobs that failed and were not retried.", ["kind"], by_kind)
    again = Job.objects.filter(attempts__gt=1).count()
    yield GaugeMetricFamily("arena_repeated_jobs", "Jobs that lost a worker.", again)
    yield CounterMetricFamily("arena_crashes", "Of the game or a policy.", Crash.objects.count())


def _rating() -> Iterator[Metric]:
    simulated = Q(simulated=True)
    imported = Q(kind=Study.Kind.IMPORTED) & ~simulated
    sources = {"people": ~simulated & ~imported, "imported": imported, "simulated": simulated}
    judgments = CounterMetricFamily("arena_judgments", "Stored answers.", labels=["source"])
    for source, studies in sources.items():
        stored = Judgment.objects.filter(study__in=Study.objects.filter(studies))
        judgments.add_metric([source], stored.count())
    yield judgments
    lately = Enrolment.objects.filter(last_answer_at__gte=timezone.now() - LATELY)
    raters = lately.filter(rater__simulated=False).values("rater").distinct().count()
    yield GaugeMetricFamily("arena_active_raters", "Who answered in five minutes.", raters)
    yield GaugeMetricFamily("arena_episodes", "Played or imported.", Episode.objects.count())


def _gauge(name: str, about: str, labels: list[str], values: Mapping[Any, float]) -> Metric:
    family = GaugeMetricFamily(name, about, labels=labels)
    for key, value in values.items():
        family.add_metric(key, value)
    return family

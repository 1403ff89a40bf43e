"""Whether this web server can serve raters. Anybody may ask, so causes go to the log only."""

import logging
from collections.abc import Callable
from functools import cache

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.core.cache.backends.locmem import LocMemCache
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.module_loading import import_string
from django.views.decorators.cache import never_cache

from trajectories.files import store
from worlds.errors import UserError

log = logging.getLogger(__name__)

FRESH_SECONDS = 5  # so that a stranger's requests cannot become requests to the bucket
latest = LocMemCache("readiness", {"TIMEOUT": FRESH_SECONDS})


@login_not_required
@never_cache
def health(request: HttpRequest) -> HttpResponse:
    well = _passes("database", _database)
    return HttpResponse("ok" if well else "failed", "text/plain", 200 if well else 503)


@login_not_required
@never_cache
def ready(request: HttpRequest) -> JsonResponse:
    checks = readiness()
    # Answers are stored without the broker, and its lost messages are sent again.
    serving = all(passed for name, passed in checks.items() if name != "broker")
    return JsonResponse({"ready": serving, **checks}, status=200 if serving else 503)


def readiness() -> dict[str, bool]:
    probes: dict[str, Callable[[], None]] = {
        "database": _database,
        "migrations": _migrations,
        "storage": store.check,
        "broker": _broker,
    }
    if (checks := latest.get("checks")) is None:
        checks = {name: _passes(name, probe) for name, probe in probes.items()}
        latest.set("checks", checks)
    return dict(checks)


def _passes(name: str, probe: Callable[[], None]) -> bool:
    try:
        probe()
    except Exception as error:  # each database, broker and store has its own
        log.error("The %s check failed: %s", name, error)
        return False
    return True


def _database() -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")


@cache  # only success is remembered, and the code that runs cannot get newer
def _migrations() -> None:
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        raise UserError("The database is older than this version. Run the migrate command.")


def _broker() -> None:
    app = import_string(settings.CELERY_APP)
    with app.connection_for_write(connect_timeout=2) as broker:
        broker.ensure_connection(max_retries=0)

"""What every benchmark needs: a throwaway install, a CPU clock, and figures beside their bars."""

import os
import resource
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple


@contextmanager
def scratch_arena(database_url: str = "") -> Iterator[Path]:
    """Set Django up on an empty data folder, once a process. Import models inside the block."""
    with tempfile.TemporaryDirectory(prefix="arena-benchmark-") as home:
        open_arena(Path(home), database_url)
        yield Path(home)


def open_arena(home: Path, database_url: str = "") -> None:
    """Set Django up on this data folder, once a process."""
    import django
    from django.core.management import call_command

    os.environ.update(
        DJANGO_SETTINGS_MODULE="arena.settings",
        ARENA_HOME=str(home),
        ARENA_STORAGE="",
        ARENA_URL="",
        DATABASE_URL=database_url,
        REDIS_URL="",
    )
    django.setup()
    call_command("migrate", verbosity=0)


def cpu_seconds() -> float:
    """Of this process, and of the children that it has waited for."""
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


class Cost(NamedTuple):
    seconds: float  # on the clock
    cpu: float
    megabytes: float  # at the peak, of its largest process


def cost_of(*command: object, out: Path) -> Cost:
    """Start-up included."""
    started = time.perf_counter()
    with out.open("wb") as file:
        process = subprocess.Popen(list(map(str, command)), stdout=file)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command} failed.")
    cpu = usage.ru_utime + usage.ru_stime
    return Cost(time.perf_counter() - started, cpu, usage.ru_maxrss / 1024)


def report(
    what: str, value: float, *, at_least: float | None = None, at_most: float | None = None
) -> bool:
    """Print a figure, and say whether it meets its bar."""
    met = (at_least is None or value >= at_least) and (at_most is None or value <= at_most)
    bounds = {"at least": at_least, "at most": at_most}
    bar = ", ".join(f"{word} {bound:g}" for word, bound in bounds.items() if bound is not None)
    verdict = f"  ({bar}: {'met' if met else 'SHORT'})" if bar else ""
    figure = f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    print(f"{what:<64} {figure:>9}{verdict}", flush=True)
    return met

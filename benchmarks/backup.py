"""Backing up a million judgments, and restoring them on PostgreSQL, beside Django's own tools.

All times are CPU time, so they hold on a busy machine. The database server's is not counted.
"""

import json
import os
import sys
from pathlib import Path

from benchmarks.judgment_files import make_it_a_million, write_table
from benchmarks.measuring import cost_of, cpu_seconds, report, scratch_arena
from benchmarks.servers import MANAGE, postgres_server

SAMPLE = 10_000  # judgments that Django's tools are timed on


def command(*arguments: object, out: Path) -> tuple[float, float]:
    """Its CPU seconds, start-up included, and its peak memory in MB."""
    return cost_of(*MANAGE, *arguments, out=out)[1:]


def djangos_seconds_a_row(home: Path) -> tuple[float, float]:
    """Of dumpdata and of loaddata, without their start-up."""
    from django.core.management import call_command

    rows, fixture = ",".join(map(str, range(1, SAMPLE + 1))), home / "sample.jsonl"
    marks = [cpu_seconds()]
    call_command(
        "dumpdata", "raters.Judgment", pks=rows, format="jsonl", output=fixture, verbosity=0
    )
    marks.append(cpu_seconds())
    call_command("loaddata", fixture, verbosity=0)
    return (marks[1] - marks[0]) / SAMPLE, (cpu_seconds() - marks[1]) / SAMPLE


def scrape_seconds() -> float:
    from prometheus_client import generate_latest

    from arena.monitoring.metrics import Install

    generate_latest(Install())
    before = cpu_seconds()
    generate_latest(Install())
    return cpu_seconds() - before


def main() -> bool:
    with postgres_server() as postgres, scratch_arena() as home:
        log, backups = home / "log", home / "backups"
        write_table(home / "table.csv")
        command("import_judgments", home / "table.csv", "--study", "big", out=log)
        dumping, loading = djangos_seconds_a_row(home)
        make_it_a_million()
        report("a scrape of the metrics, ms", 1e3 * scrape_seconds())

        seconds, memory = command("backup", backups, "--json", out=log)
        made = json.loads(log.read_text())
        report("rows", made["rows"])
        report("the database, MB", (home / "arena.sqlite3").stat().st_size / 1e6)
        report("the backup, MB", made["bytes"] / 1e6)
        report("backup, seconds", seconds)
        met = [report("  times as fast as dumpdata", dumping * made["rows"] / seconds, at_least=2)]
        met.append(report("  peak MB", memory, at_most=300))

        os.environ.update(ARENA_HOME=str(home / "new"), DATABASE_URL=postgres.create())
        seconds, memory = command("restore", backups, out=log)
        report("restore on PostgreSQL, seconds", seconds)
        ratio = loading * made["rows"] / seconds
        met.append(report("  times as fast as loaddata on SQLite", ratio, at_least=2))
        met.append(report("  peak MB", memory, at_most=300))
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())

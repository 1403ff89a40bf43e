"""Importing 100,000 judgments, and exporting a million beside the database's own client.

`python -m benchmarks.judgment_files [sqlite|postgresql]` runs one database; by default, both.
"""

import csv
import random
import subprocess
import sys
import time
from contextlib import ExitStack
from itertools import combinations
from pathlib import Path

from benchmarks.measuring import cost_of, report, scratch_arena
from benchmarks.servers import MANAGE, postgres_programs, postgres_server

IMPORTED = 100_000
COPIES = 10
POLICIES, SEEDS, RATERS = 16, 500, 1_000
FORMATS = ("jsonl", "csv", "parquet", "arena")
DUMP = """
SELECT j.id, s.name, t.name, s.world, j.seed, a.name, b.name, j.verdict, j.swapped, r.pseudonym,
       s.simulated, j.created_at, j.seconds, j.pair_id, p.episode_a_id, p.start_a, p.stop_a,
       p.episode_b_id, p.start_b, p.stop_b, j.rubric, j.moments
FROM raters_judgment j
JOIN raters_study s ON s.id = j.study_id
JOIN trajectories_policy a ON a.id = j.policy_a_id
JOIN trajectories_policy b ON b.id = j.policy_b_id
LEFT JOIN trajectories_task t ON t.id = j.task_id
LEFT JOIN raters_rater r ON r.id = j.rater_id
LEFT JOIN raters_pair p ON p.id = j.pair_id
"""


def write_table(path: Path) -> None:
    rng = random.Random(0)
    with path.open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["id", "left", "right", "winner", "worker", "task", "seed", "seconds"])
        for number in range(IMPORTED):
            left, right = rng.sample(range(POLICIES), 2)
            lead = (left - right) / 5 + rng.gauss(0, 1.7)
            winner = "tie" if abs(lead) < 0.3 else "left" if lead > 0 else "right"
            sides = f"policy {left}", f"policy {right}"
            worker, seed = rng.randrange(RATERS), rng.randrange(SEEDS)
            table.writerow([number, *sides, winner, worker, "FindCave", seed, rng.uniform(5, 90)])


def make_it_a_million() -> None:
    """Give every judgment a pair of episodes, as a rated study has, and then copy the rows."""
    from django.db import connection

    from raters.models import Judgment, Pair, Study
    from trajectories.models import Episode

    study = Study.objects.get()
    policies = list(study.policies.all())
    for seed in range(SEEDS):
        episodes = Episode.objects.bulk_create(
            Episode(task_id=study.task_id, policy=policy, world=study.world, seed=seed, steps=600)
            for policy in policies
        )
        spans = {"start_a": 0, "stop_a": 600, "start_b": 0, "stop_b": 600}
        Pair.objects.bulk_create(
            Pair(
                study=study, episode_a=a, episode_b=b, policy_a=a.policy, policy_b=b.policy, **spans
            )
            for a, b in combinations(episodes, 2)
        )
    columns = ", ".join(str(f.column) for f in Judgment._meta.concrete_fields if not f.primary_key)
    with connection.cursor() as cursor:
        cursor.execute(
            f"UPDATE raters_judgment SET pair_id = 1 + id * 7919 % {Pair.objects.count()}"
        )
        for _ in range(COPIES - 1):
            cursor.execute(
                f"INSERT INTO raters_judgment ({columns}) "
                f"SELECT {columns} FROM raters_judgment WHERE id <= {IMPORTED}"
            )
        if connection.vendor == "postgresql":
            cursor.execute("VACUUM ANALYZE")


def time_the_page(database: str) -> None:
    from django.contrib.auth.models import User
    from django.core.cache import cache
    from django.test import Client

    client = Client(headers={"host": "localhost"})
    client.force_login(User.objects.create(username="operator", is_staff=True))
    client.get("/leaderboard/")  # loads the code
    cache.clear()
    for what in ("after a change", "unchanged"):
        started = time.perf_counter()
        assert client.get("/leaderboard/").status_code == 200
        report(
            f"{database}: its leaderboard page {what}, ms", 1e3 * (time.perf_counter() - started)
        )


def main(database: str) -> bool:
    with ExitStack() as stack:
        url = stack.enter_context(postgres_server()).create() if database == "postgresql" else ""
        home = stack.enter_context(scratch_arena(url))
        log, table = home / "log", home / "table.csv"
        write_table(table)
        for what in ("import 100,000", "import them again"):
            seconds, *_ = cost_of(*MANAGE, "import_judgments", table, "--study", "big", out=log)
            report(f"{database}: {what}, seconds", seconds)
        time_the_page(database)
        make_it_a_million()

        client: list[object] = ["sqlite3", "-csv", home / "arena.sqlite3", DUMP]
        if url:
            psql = Path(postgres_programs() or "", "psql")
            client = [psql, url, "-c", f"COPY ({DUMP}) TO STDOUT CSV"]
        floor = min(cost_of(*client, out=home / "dump.csv")[0] for _ in range(2))
        report(f"{database}: its own client dumps a million, seconds", floor)
        met = []
        for name in FORMATS:
            options = ("--format", name, "--out", home / "export")
            seconds, _, memory = cost_of(*MANAGE, "export_preferences", *options, out=log)
            assert f"{IMPORTED * COPIES:,} judgments" in log.read_text()
            met.append(report(f"  {name}: times the client's", seconds / floor, at_most=10))
            met.append(report(f"  {name}: peak MB", memory, at_most=300))
        report(f"{database}: rank a million, seconds", cost_of(*MANAGE, "leaderboard", out=log)[0])
    return all(met)


if __name__ == "__main__":
    if sys.argv[1:]:
        sys.exit(not main(sys.argv[1]))
    command = [sys.executable, "-m", "benchmarks.judgment_files"]
    sys.exit(max(subprocess.run([*command, name]).returncode for name in ("sqlite", "postgresql")))

"""200 raters send 40 judgments a second between them: with none stored, a million, and video.

The loop is open: answers fall due at random moments whatever the server is doing, and each is
timed from when it fell due. `--database` runs only one of the two databases.
"""

import argparse
import random
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import accumulate
from typing import TYPE_CHECKING

import psutil

from benchmarks import crowd
from benchmarks.measuring import report, scratch_arena
from benchmarks.servers import postgres_server

if TYPE_CHECKING:
    from raters.models import Study

RATERS = 200
RATE = 40  # judgments a second
OPINIONS = 10
POLICIES = 16
NOISE = 1.1  # two runs of the same load differ by up to a tenth


@dataclass(frozen=True)
class Load:
    median: float  # ms
    p95: float  # ms
    cpu: float  # ms a judgment, of the web server and the database
    megabytes: float  # of video a second


def run_load(
    raters: list[crowd.ScriptedRater], servers: list[psutil.Process], seconds: int, video: bool
) -> Load:
    rng = random.Random(0)
    dues = list(accumulate(rng.expovariate(RATE) for _ in range(RATE * seconds)))
    cpu, start = sum(map(crowd.family_cpu_seconds, servers)), time.perf_counter() + 1

    def work(number: int) -> list[tuple[float, int]]:
        results = []
        for due in dues[number :: len(raters)]:
            time.sleep(max(start + due - time.perf_counter(), 0))
            raters[number].answer()
            waited = 1000 * (time.perf_counter() - start - due)
            results.append((waited, raters[number].preload() if video else 0))
        return results

    with ThreadPoolExecutor(len(raters)) as pool:
        results = [result for own in pool.map(work, range(len(raters))) for result in own]
    waits = [waited for waited, _ in results]
    return Load(
        median=statistics.median(waits),
        p95=statistics.quantiles(waits, n=20)[-1],
        cpu=1000 * (sum(map(crowd.family_cpu_seconds, servers)) - cpu) / len(waits),
        megabytes=sum(size for _, size in results) / 1e6 / (time.perf_counter() - start),
    )


def fill(study: "Study", judgments: int) -> None:
    """Have these same raters answer the pairs that were next in turn, all in SQL."""
    from django.db import connection, transaction

    from raters.serving.ledger import Tally, locked

    groups = RATERS // OPINIONS
    pairs = f"""SELECT id FROM raters_pair WHERE taken = 0 AND turn < 1
        ORDER BY turn LIMIT {judgments // OPINIONS}"""
    with transaction.atomic(), connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("SET LOCAL session_replication_role = replica")  # skip foreign keys
        cursor.execute(f"""
            INSERT INTO raters_assignment
                (token, enrolment_id, pair_id, role, swapped, state, leased_at)
            SELECT 'filled-' || p.id || '-' || e.id, e.id, p.id, 'work', e.id % 2 = 0, 'answered',
                e.created_at
            FROM raters_pair p JOIN raters_enrolment e ON e.id % {groups} = p.id % {groups}
            WHERE p.id IN ({pairs})""")
        cursor.execute("""
            INSERT INTO raters_judgment
                (study_id, rater_id, pair_id, assignment_id, policy_a_id, policy_b_id, seed,
                verdict, swapped, role, reason, releasable, revision, fingerprint, created_at)
            SELECT p.study_id, e.rater_id, p.id, a.id, p.policy_a_id, p.policy_b_id, p.seed,
                CASE a.id % 2 WHEN 0 THEN 'a' ELSE 'b' END, a.swapped, 'work', '', false, 1, '',
                a.leased_at
            FROM raters_assignment a JOIN raters_pair p ON p.id = a.pair_id
            JOIN raters_enrolment e ON e.id = a.enrolment_id WHERE a.token LIKE 'filled-%'""")
        cursor.execute(
            f"UPDATE raters_pair SET taken = {OPINIONS}, wanted = false WHERE id IN ({pairs})"
        )
        with locked(study.pk) as current:
            current.taken += judgments
            current.answered += judgments
            Tally(current).recount()
    settle()


def settle() -> None:
    """Do now what PostgreSQL would have done by itself while so many rows came in."""
    from django.db import connection

    if connection.vendor == "postgresql":
        for statement in ("VACUUM ANALYZE", "CHECKPOINT"):
            connection.cursor().execute(statement)


def measure(database: str, seconds: int, stored: int) -> bool:
    with ExitStack() as stack:
        postgres = stack.enter_context(postgres_server()) if database == "postgresql" else None
        stack.enter_context(scratch_arena(postgres.create() if postgres else ""))
        from django.db import connection

        pairs = 1.2 * stored / OPINIONS + RATERS * 10
        seeds = round(pairs / (POLICIES * (POLICIES - 1) / 2))
        study = crowd.make_study(POLICIES, seeds, OPINIONS)
        port, web = stack.enter_context(crowd.web_server())
        servers = [web]
        if postgres:
            backend = psutil.Process(connection.connection.get_backend_pid())
            servers += backend.parents()[:1]
        sessions = [crowd.sign_in(study, f"rater-{number}") for number in range(RATERS)]
        raters = [crowd.ScriptedRater(port, study, session) for session in sessions]
        settle()
        empty = run_load(raters, servers, seconds, video=False)
        fill(study, stored)
        full = run_load(raters, servers, seconds, video=False)
        video = run_load(raters, servers, seconds // 3, video=True)
        answers = study.judgments.exclude(assignment__token__startswith="filled-")
        kept = sorted(answers.values_list("assignment__token", flat=True))
        sent = RATE * (2 * seconds + seconds // 3)
        acknowledged = sorted(token for rater in raters for token in rater.acknowledged)
        assert kept == acknowledged and study.judgments.count() == stored + len(kept)

    bar, same = (100, NOISE) if postgres else (None, None)
    met = []
    for name, load in (("none stored", empty), (f"{stored:,} stored", full)):
        report(f"{database}, {name}: median ms", load.median)
        report(f"{database}, {name}: ms of server and database CPU", load.cpu)
        met.append(report(f"{database}, {name}: p95 ms", load.p95, at_most=bar))
    met.append(
        report(f"{database}: median, full over empty", full.median / empty.median, at_most=same)
    )
    report(f"{database}, with video: p95 ms", video.p95)
    report(f"{database}, with video: MB a second", video.megabytes)
    lost = abs(sent - len(kept))
    met.append(report(f"{database}: of {sent:,} answers, lost or doubled", lost, at_most=0))
    return all(met)


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database", choices=("postgresql", "sqlite"))
    parser.add_argument("--seconds", type=int, default=30, help="Of each load.")
    parser.add_argument("--stored", type=int, default=1_000_000)
    options = parser.parse_args()
    if options.database:
        return measure(options.database, options.seconds, options.stored)
    # Django is set up once a process.
    again = [sys.executable, "-m", "benchmarks.rating_load", *sys.argv[1:], "--database"]
    return sum(abs(subprocess.call([*again, name])) for name in ("postgresql", "sqlite")) == 0


if __name__ == "__main__":
    sys.exit(not main())

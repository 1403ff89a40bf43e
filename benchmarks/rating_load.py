"""200 raters send 40 judgments a second between them: with none stored, a million, and video.

The loop is open: answers fall due at random moments whatever the server is doing, and each is
timed from when it fell due. The empty and the full database are loaded in turns, so that whatever
else the machine is doing weighs on both alike.
"""

import argparse
import random
import statistics
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import accumulate
from typing import TYPE_CHECKING

import psutil

from benchmarks import crowd
from benchmarks.measuring import report, scratch_arena
from benchmarks.servers import Postgres, postgres_server

if TYPE_CHECKING:
    from raters.models import Study

RATERS = 200
RATE = 40  # judgments a second
OPINIONS = 10
POLICIES = 16
ROUNDS = 3
# These raters answer every five seconds, and a megabyte is about that much footage.
VIDEO = {"the start of each video": "bytes=0-999999", "each whole video": "bytes=0-"}
NOISE = 1.1  # "no slower" allows a tenth for chance


@dataclass
class Site:
    """A web server on one database, its raters, and what they have measured."""

    alias: str  # of the database, in this process
    raters: list[crowd.ScriptedRater]
    servers: list[psutil.Process]  # whose CPU counts
    waits: list[float] = field(default_factory=list)  # ms
    cpu_seconds: float = 0.0
    video_bytes: int = 0
    errors: list[str] = field(default_factory=list)

    @property
    def p95(self) -> float:
        return statistics.quantiles(self.waits, n=20)[-1]

    def load(self, seconds: int, seed: int, video: str = "") -> None:
        rng = random.Random(seed)
        dues = list(accumulate(rng.expovariate(RATE) for _ in range(RATE * seconds)))
        self.cpu_seconds -= sum(map(crowd.family_cpu_seconds, self.servers))
        start = time.perf_counter() + 0.5

        def work(number: int) -> int:
            fetched = 0
            for due in dues[number::RATERS]:
                time.sleep(max(start + due - time.perf_counter(), 0))
                try:
                    self.raters[number].answer()
                    self.waits.append(1000 * (time.perf_counter() - start - due))
                    fetched += self.raters[number].preload(video) if video else 0
                except crowd.FAILURES as error:
                    self.errors.append(repr(error))
            return fetched

        with ThreadPoolExecutor(RATERS) as pool:
            self.video_bytes += sum(pool.map(work, range(RATERS)))
        self.cpu_seconds += sum(map(crowd.family_cpu_seconds, self.servers))

    def lost_or_doubled(self) -> int:
        from raters.models import Judgment

        answers = Judgment.objects.using(self.alias).filter(study__simulated=False)
        answers = answers.exclude(assignment__token__startswith="filled")
        kept = Counter(answers.values_list("assignment__token", flat=True))
        kept.subtract(token for rater in self.raters for token in rater.acknowledged)
        unacknowledged = sum(len(rater.given) - len(rater.acknowledged) for rater in self.raters)
        return unacknowledged + sum(map(abs, kept.values()))


def copy_database(postgres: Postgres | None) -> str:
    """Copy it as it stands, under the alias "empty", and return the copy's URL."""
    from django.db import connection, connections

    name = connection.settings_dict["NAME"]
    copy = f"{name}_empty"
    if postgres:
        connection.close()
        url = postgres.create(template=name, name=copy)
    else:
        connection.cursor().execute("VACUUM INTO %s", [copy])
        url = f"sqlite:///{copy}"
    connections.settings["empty"] = connection.settings_dict | {"NAME": copy}
    return url


def fill(study: "Study", judgments: int) -> None:
    """Have these same raters answer the pairs that were next in turn, all in SQL."""
    from django.db import connection, transaction

    from raters.serving.ledger import Tally, locked

    groups = RATERS // OPINIONS
    pairs = f"SELECT id FROM raters_pair ORDER BY turn LIMIT {judgments // OPINIONS}"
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
        sessions = [crowd.sign_in(study, f"rater-{number}") for number in range(RATERS)]
        settle()
        empty_url = copy_database(postgres)
        fill(study, stored)
        assert study.judgments.count() == stored

        def open_site(alias: str, **variables: str) -> Site:
            port, web = stack.enter_context(crowd.web_server(**variables))
            servers = [web]
            if postgres:
                servers += psutil.Process(connection.connection.get_backend_pid()).parents()[:1]
            return Site(alias, [crowd.ScriptedRater(port, study, one) for one in sessions], servers)

        empty, full = open_site("empty", DATABASE_URL=empty_url), open_site("default")
        for turn in range(ROUNDS):
            for site in (empty, full):
                site.load(seconds, turn)
        with_video = {name: Site(full.alias, full.raters, full.servers) for name in VIDEO}
        for name, site in with_video.items():
            site.load(seconds, ROUNDS, VIDEO[name])
        lost = empty.lost_or_doubled() + full.lost_or_doubled()

    bar, same = (100, NOISE) if postgres else (None, None)
    met = [report(f"{database}: answers lost or doubled", lost, at_most=0)]
    failed = sum(len(site.errors) for site in (empty, full, *with_video.values()))
    met.append(report(f"{database}: requests that failed", failed, at_most=0))
    for name, site in (("none stored", empty), (f"{stored:,} stored", full)):
        cpu = 1000 * site.cpu_seconds / len(site.waits)
        report(f"{database}, {name}: ms of server and database CPU", cpu)
        report(f"{database}, {name}: median ms", statistics.median(site.waits))
        met.append(report(f"{database}, {name}: p95 ms", site.p95, at_most=bar))
    slowing = statistics.median(full.waits) / statistics.median(empty.waits)
    met.append(report(f"{database}: median, full over empty", slowing, at_most=same))
    for name, site in with_video.items():
        report(f"{database}, with {name}: p95 ms", site.p95)
        report(f"{database}, with {name}: MB a judgment", site.video_bytes / len(site.waits) / 1e6)
    return all(met)


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database", choices=("postgresql", "sqlite"))
    parser.add_argument("--seconds", type=int, default=10, help="Of each round.")
    parser.add_argument("--stored", type=int, default=1_000_000)
    options = parser.parse_args()
    if options.database:
        return measure(options.database, options.seconds, options.stored)
    # Django is set up once a process.
    again = [sys.executable, "-m", "benchmarks.rating_load", *sys.argv[1:], "--database"]
    return sum(abs(subprocess.call([*again, name])) for name in ("postgresql", "sqlite")) == 0


if __name__ == "__main__":
    sys.exit(not main())

"""What a hundred busy workers ask of PostgreSQL.

Each is a thread that keeps a worker's real sign of life, claims, heartbeats and progress reports,
for jobs that only wait. No broker is used and nothing is played.
"""

import sys
import threading
import time
from typing import TYPE_CHECKING, Any

import psutil

from benchmarks.measuring import report, scratch_arena
from benchmarks.servers import postgres_server

if TYPE_CHECKING:
    from jobs.attempts import Attempt

WORKERS = 100
JOBS_EACH = 4
JOB_SECONDS = 5  # about one filmed FindCave episode


def wait_a_while(attempt: "Attempt") -> dict[str, Any]:
    for step in range(steps := JOB_SECONDS * 4):
        time.sleep(JOB_SECONDS / steps)
        attempt.progress(step / steps)
    return {}


def work(number: int, jobs: list[int]) -> None:
    from django.db import connection

    from jobs.presence import Presence

    presence = Presence()
    presence.queues = ["rollout"]
    threading.Thread(target=presence.keep, args=[f"worker-{number}"], daemon=True).start()
    time.sleep(JOB_SECONDS * number / WORKERS)
    for job in jobs:
        presence.execute(job)
    connection.close()
    presence.leaving.set()


def main() -> bool:
    with postgres_server(connections=500) as postgres, scratch_arena(postgres.create()):
        from django.db import connection

        from benchmarks.crowd import family_cpu_seconds
        from jobs.kinds import register
        from jobs.models import Job, State
        from jobs.queueing import create_jobs

        register("wait", "benchmarks.fleet.wait_a_while", title="Waiting", queue="rollout")
        jobs = [job.pk for job in create_jobs("wait", [{}] * WORKERS * JOBS_EACH)]
        workers = [
            threading.Thread(target=work, args=[n, jobs[n::WORKERS]]) for n in range(WORKERS)
        ]
        cursor, most = connection.cursor(), 0
        cursor.execute("SELECT pg_backend_pid()")
        server = psutil.Process(psutil.Process(cursor.fetchone()[0]).ppid())
        before = family_cpu_seconds(server)
        for worker in workers:
            worker.start()
        while any(worker.is_alive() for worker in workers):
            time.sleep(1)
            cursor.execute("SELECT count(*) FROM pg_stat_activity WHERE datname IS NOT NULL")
            most = max(most, cursor.fetchone()[0])
        cores = (family_cpu_seconds(server) - before) / (JOBS_EACH * JOB_SECONDS)
        once = Job.objects.filter(state=State.DONE, attempts=1).count()
        met = [
            report("jobs not done at the first attempt", len(jobs) - once, at_most=0),
            report("most connections, for each worker", (most - 1) / WORKERS, at_most=3),
            report("PostgreSQL's cores, for all of them", cores),
        ]
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())

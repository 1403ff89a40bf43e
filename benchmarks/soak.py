"""200 raters, rollouts and training together on one `serve`, for ten minutes.

The raters are rating_load's: scripts that send 40 judgments a second in an open loop, each followed
by the start of the next two videos. Meanwhile a batch is always being filmed, and a reward fit and
a tuning take turns. Memory is the proportional set size of all of `serve`'s processes.
"""

import argparse
import math
import re
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from itertools import count

import psutil

from benchmarks import crowd
from benchmarks.measuring import report, scratch_arena
from benchmarks.rating_load import OPINIONS, POLICIES, RATE, RATERS, VIDEO, Site, settle
from benchmarks.servers import Stack, postgres_server, redis_server, running_arena

P95_BAR = 250  # ms
GROWTH_BAR = 1.1
PLAYERS = ["starter", "teacher"]
TUNING_STEPS = 20_000
FIRST_SEED = 800_000


class Operator:
    """Keeps the workers busy through the API, and notes the memory in use."""

    def __init__(self, stack: Stack) -> None:
        self._stack, self._numbers = stack, count(1)
        self.megabytes: dict[str, list[float]] = {"web server": [], "all processes": []}

    def keep_busy(self) -> None:
        from jobs.models import ACTIVE, Job, State
        from rewardmodel.models import RewardModel

        active, number = Job.objects.filter(state__in=ACTIVE), next(self._numbers)
        if not active.filter(kind="rollout", state=State.QUEUED).exists():
            batch = {"task": "FindCave", "policies": PLAYERS, "seeds": str(FIRST_SEED + number)}
            self._stack.api("batches/", batch)
        if active.filter(queue="train").exists():
            return
        latest = Job.objects.filter(queue="train").last()
        if latest and latest.kind == "train_reward_model" and latest.state == State.DONE:
            reward = RewardModel.objects.latest("pk").name
            order = {"policy": "starter", "reward_model": reward, "name": f"tuned-{number}"}
            self._stack.api("training/tune/", order | {"steps": TUNING_STEPS})
        else:
            self._stack.api("reward-models/", {"study": "simulated", "seed": number})

    def weigh(self) -> None:
        sizes = {}
        for process in self._stack.family():
            with suppress(psutil.NoSuchProcess):
                sizes[process] = process.memory_full_info().pss / 1e6
        web = self._stack.family("gunicorn")
        self.megabytes["web server"].append(sum(sizes.get(process, 0) for process in web))
        self.megabytes["all processes"].append(sum(sizes.values()))


def prepare_training() -> None:
    from raters.simulation import simulate_raters
    from raters.studies import create_study
    from trajectories.rollouts import play_batch

    seeds = range(FIRST_SEED, FIRST_SEED + 6)
    play_batch("FindCave", PLAYERS, seeds)
    study = create_study("simulated", "FindCave", PLAYERS, seeds=seeds, simulated=True, opinions=4)
    simulate_raters(study, 4 * len(seeds))


def report_work(site: Site, log: str) -> list[bool]:
    from jobs.models import Job, State

    done = Job.objects.filter(state=State.DONE)
    report("Judgments acknowledged", len(site.waits))
    report("Gigabytes of video served", site.video_bytes / 1e9)
    kinds = {"Episodes filmed": "rollout", "Fits": "train_reward_model", "Tunings": "tune_planner"}
    met = [report(what, done.filter(kind=kind).count(), at_least=1) for what, kind in kinds.items()]
    errors = {
        "Requests that failed": site.errors,
        "Jobs that failed": list(Job.objects.exclude(error="").values_list("error", flat=True)),
        "Jobs that ran twice": list(map(str, Job.objects.filter(attempts__gt=1))),
        "Errors and restarts in the log": re.findall(r".*(?:ERROR|CRITICAL|Restarting).*", log),
    }
    for what, found in errors.items():
        met.append(report(what, len(found), at_most=0))
        if found:
            print(f"  The first: {found[0]}")
    return [*met, report("Answers lost or doubled", site.lost_or_doubled(), at_most=0)]


def report_memory(megabytes: dict[str, list[float]]) -> list[bool]:
    """The first third is left out: each process is still loading what it needs."""
    met = []
    for what, sizes in megabytes.items():
        third = len(sizes) // 3
        middle, last = max(sizes[third:-third]), max(sizes[-third:])
        report(f"Peak MB, {what}: middle third", middle)
        report(f"Peak MB, {what}: last third", last)
        met.append(report(f"Peak MB, {what}: last over middle", last / middle, at_most=GROWTH_BAR))
    return met


def soak(database: str, seconds: int) -> bool:
    with ExitStack() as servers:
        services = {"DATABASE_URL": "", "REDIS_URL": ""}
        if database == "postgresql":
            services["DATABASE_URL"] = servers.enter_context(postgres_server()).create()
            services["REDIS_URL"] = servers.enter_context(redis_server())
        home = servers.enter_context(scratch_arena(services["DATABASE_URL"]))
        pairs = 1.5 * RATE * seconds / OPINIONS + RATERS * 10
        study = crowd.make_study(POLICIES, math.ceil(pairs / math.comb(POLICIES, 2)), OPINIONS)
        sessions = [crowd.sign_in(study, f"rater-{number}") for number in range(RATERS)]
        prepare_training()
        settle()

        stack = servers.enter_context(running_arena(home, **services))
        raters = [crowd.ScriptedRater(stack.port, study, session) for session in sessions]
        site, operator = Site("default", raters, []), Operator(stack)
        operator.keep_busy()
        with ThreadPoolExecutor(1) as pool:
            load = pool.submit(site.load, seconds, 0, VIDEO["the start of each video"])
            while not load.done():
                operator.keep_busy()
                operator.weigh()
                time.sleep(2)
            load.result()

        print(f"{RATERS} raters for {seconds} s on {database}, {psutil.cpu_count()} cores")
        met = report_work(site, stack.log) + report_memory(operator.megabytes)
        report("Rating: median ms", statistics.median(site.waits))
        met.append(report("Rating: p95 ms", site.p95, at_most=P95_BAR))
        report("Rating: slowest ms", max(site.waits))
    return all(met)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database", choices=("postgresql", "sqlite"), default="postgresql")
    parser.add_argument("--seconds", type=int, default=600, help="At least 15.")
    options = parser.parse_args()
    sys.exit(not soak(options.database, max(options.seconds, 15)))

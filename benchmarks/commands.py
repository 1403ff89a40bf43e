"""Every command, as a user would run it, on a small input and on one ten times as large.

Each size has a new install of its own, and each command a new process. Times are of the CPU,
start-up and children included. `--postgres` uses a throwaway server, whose own time is left out.
"""

import argparse
import csv
import json
import os
import random
import shlex
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from benchmarks.measuring import Cost, cost_of, report
from benchmarks.servers import MANAGE, Postgres, postgres_server

SIZES = (1, 10)
START_SECONDS = 1.0  # for a command that needs no torch, on the small input
FIRST_SEED = 960_001  # nothing was trained or tuned on these
WITHOUT_TORCH = (
    *("status", "create_operator", "create_token", "audit", "describe_episodes", "create_study"),
    *("simulate_raters", "leaderboard", "import_judgments", "export_preferences", "erase_rater"),
    *("assemble_team", "backup", "restore", "clean_up"),
)


def tour(size: int, folder: Path) -> Iterator[str]:
    """Commands in an order in which each finds what it needs."""

    def seeds(count: int) -> str:
        return f"--seeds {FIRST_SEED}-{FIRST_SEED + count * size - 1}"

    cave, chop = "--task FindCave", f"--task Treechop --steps {2_048 * size}"
    voxel, tiny = f"{cave} --world voxel", "--preset tiny --practice 0 --epochs 1"
    yield from ("status", "create_operator operator", "create_token script")
    yield f"rollout {cave} --policy starter --seeds {FIRST_SEED - 1}"  # episode 1, and not timed
    yield f"rollout {cave} --policy starter teacher {seeds(2)}"
    yield f"import_episodes {folder / 'home/files/videos'} {voxel} --policy guest --limit {size}"
    yield f"describe_episodes {voxel}"
    yield f"discover_options {voxel} --policy teacher"
    yield f"create_study study {cave} --policy starter teacher --clip-seconds 3"
    yield f"simulate_raters --study study --judgments {30 * size}"
    yield "leaderboard --study study"
    yield f"import_judgments {_table(folder, 1_000 * size)} --study table"
    yield f"export_preferences --study table --format csv --out {folder / 'out.csv'}"
    yield "train_reward_model --study study --name reward"
    yield "score_episodes --reward-model reward --policy starter"
    yield f"choose_pairs --study study --count {5 * size}"
    yield f"tune_planner --policy starter --reward-model reward --name new --steps {4_000 * size}"
    yield f"evaluate {cave} --policy new --against starter {seeds(2)}"
    yield "audit_decision --episode 1 --step 0"
    yield f"red_team --policy starter --task FindCave --steps 100 {seeds(1)}"
    yield f"assemble_team --name team {voxel} --members wanderer"
    yield f"train_inverse_model {voxel} --policy teacher --name eye --updates {5 * size}"
    yield "label_videos --model eye --policy guest"
    yield f"pretrain --name flat --task Treechop --levels 1 --episodes {5 * size} {tiny}"
    yield f"train_flat --policy flat {chop} --name flatter"
    yield f"train_hierarchy --policy starter {chop} --name deeper"
    yield from ("audit", "erase_rater worker-0 --yes", "clean_up")
    yield from (f"backup {folder / 'backup'}", f"restore {folder / 'backup'} --check")


def _table(folder: Path, rows: int) -> Path:
    rng = random.Random(rows)
    with (path := folder / "judgments.csv").open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["left", "right", "winner", "worker"])
        for row in range(rows):
            left, right = rng.sample(range(8), 2)
            winner = "left" if left - right > rng.gauss(0, 4) else "right"
            table.writerow([f"policy {left}", f"policy {right}", winner, f"worker-{row % 40}"])
    return path


def costs_of(size: int, server: Postgres | None) -> dict[str, Cost]:
    with tempfile.TemporaryDirectory(prefix="arena-benchmark-") as name:
        folder = Path(name)
        os.environ.update(
            ARENA_HOME=str(folder / "home"),
            ARENA_POLICIES=str(Path(MANAGE[1]).with_name("examples") / "policies.toml"),
            ARENA_STORAGE="",
            DATABASE_URL=server.create() if server else "",
            REDIS_URL="",
        )
        costs = {"migrate": cost_of(*MANAGE, "migrate", out=folder / "out")}
        for line in tour(size, folder):
            words = shlex.split(line)
            costs[words[0]] = cost_of(*MANAGE, *words, "--json", out=folder / "out")
            json.loads((folder / "out").read_text())
        return costs


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgres", action="store_true")
    with ExitStack() as stack:
        server = stack.enter_context(postgres_server()) if parser.parse_args().postgres else None
        small, large = (costs_of(size, server) for size in SIZES)
    print(f"{'':<22}{'CPU seconds':>16}{'Peak MB':>14}")
    for command, (one, ten) in ((name, (small[name], large[name])) for name in small):
        print(f"{command:<22}{one.cpu:8.2f}{ten.cpu:8.2f}{one.megabytes:7.0f}{ten.megabytes:7.0f}")
    slowest = max(WITHOUT_TORCH, key=lambda command: small[command].cpu)
    what = f"The slowest that needs no torch, {slowest}, on the small input"
    sys.exit(not report(what, small[slowest].cpu, at_most=START_SECONDS))

"""Server CPU for one judgment, ours against Label Studio's: SQLite, 10,000 video pairs, no video.

A judgment is storing one answer and handing out the next pair. The two servers are measured in
turns, so that whatever else the machine is doing weighs on both alike.
"""

import json
import os
import secrets
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

from benchmarks import crowd, servers
from benchmarks.measuring import report, scratch_arena
from benchmarks.peers import peer_python

PAIRS = 10_000
ROUNDS = 5
PEER_JUDGMENTS, OUR_JUDGMENTS = 30, 200  # in a round
WARM_UP = 20
LABEL_CONFIG = """<View>
  <Video name="left" value="$left"/><Video name="right" value="$right"/>
  <Choices name="better" toName="left">
    <Choice value="left"/><Choice value="right"/><Choice value="tie"/>
  </Choices>
</View>"""
NO_TELEMETRY = {
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    "FEATURE_FLAGS_OFFLINE": "true",
}

Server = tuple[psutil.Process, Callable[[], None]]  # and a function that makes one judgment


@contextmanager
def label_studio(folder: Path) -> Iterator[Server]:
    program = peer_python("label-studio", "label-studio==1.23.2").with_name("label-studio")
    port, token = servers.free_port(), secrets.token_hex(20)
    command = [
        *(str(program), "start", "--no-browser", "--data-dir", str(folder)),
        *("--internal-host", "127.0.0.1", "--port", str(port), "--log-level", "ERROR"),
        *("--username", "rater@example.org", "--password", secrets.token_hex(8)),
        *("--enable-legacy-api-token", "--user-token", token),
    ]
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder), **NO_TELEMETRY}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with crowd.serving(command, port, env=environment, **quiet) as process:

        def call(path: str, body: object = None) -> int:
            reply = servers.call(port, f"/api/{path}", {"Authorization": f"Token {token}"}, body)
            return int(json.loads(reply).get("id", 0))

        project = call("projects/", {"title": "Pairs", "label_config": LABEL_CONFIG})
        tasks = [{"left": f"/{n}a.mp4", "right": f"/{n}b.mp4"} for n in range(PAIRS)]
        call(f"projects/{project}/import", tasks)
        choice = {"from_name": "better", "to_name": "left", "type": "choices"}
        annotation = {"result": [choice | {"value": {"choices": ["left"]}}]}

        def judge() -> None:
            call(f"tasks/{call(f'projects/{project}/next/')}/annotations/", annotation)

        yield process, judge


@contextmanager
def arena() -> Iterator[Server]:
    study = crowd.make_study(policies=5, seeds=PAIRS // 10, opinions=1)
    # One rater stands in for a crowd, so it has a crowd's share.
    with crowd.web_server(ARENA_RATER_CPU_SHARE="2") as (port, process):
        rater = crowd.ScriptedRater(port, study, crowd.sign_in(study, "rater"))
        yield process, rater.answer
    assert study.judgments.count() == len(rater.acknowledged) == WARM_UP + ROUNDS * OUR_JUDGMENTS


def milliseconds_each(server: Server, judgments: int) -> float:
    process, judge = server
    before = crowd.family_cpu_seconds(process)
    for _ in range(judgments):
        judge()
    return 1000 * (crowd.family_cpu_seconds(process) - before) / judgments


def main() -> bool:
    with scratch_arena() as home, label_studio(home / "peer") as peer, arena() as ours:
        for server in (peer, ours):
            milliseconds_each(server, WARM_UP)
        theirs = mine = 0.0
        for _ in range(ROUNDS):
            theirs += milliseconds_each(peer, PEER_JUDGMENTS) / ROUNDS
            mine += milliseconds_each(ours, OUR_JUDGMENTS) / ROUNDS
    report("Label Studio: ms of server CPU a judgment", theirs)
    report("Basalt Arena: ms of server CPU a judgment", mine)
    return report("Our share of Label Studio's CPU", mine / theirs, at_most=0.1)


if __name__ == "__main__":
    sys.exit(not main())

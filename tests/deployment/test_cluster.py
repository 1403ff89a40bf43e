"""The compose file's own commands as plain processes, each with a data folder of its own."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
import requests

from arena.home import SOURCE
from benchmarks.servers import MANAGE, free_port
from tests.arena.monitoring.test_health_and_metrics import samples
from tests.fixtures import wait_for
from trajectories.video import ffmpeg_path

pytestmark = pytest.mark.slow
OURS = ("web", "rollout", "train", "default", "scheduler")
RIVAL = "quixote-agent"


class Cluster:
    """Only the addresses differ from what Docker would run."""

    def __init__(self, services, folder, database_url, stack):
        self.services, self.folder, self.stack, self.processes = services, folder, stack, {}
        web, redis = free_port(), free_port()
        self.url, self.redis_port = f"http://127.0.0.1:{web}", redis
        self.addresses = {
            services["web"]["environment"]["DATABASE_URL"]: database_url,
            "redis:6379": f"127.0.0.1:{redis}",
            "redis-cli": f"redis-cli -p {redis}",
            "0.0.0.0:8000": f"127.0.0.1:{web}",
            "127.0.0.1:8000": f"127.0.0.1:{web}",
        }
        (script := folder / "basalt-arena").write_text(f'#!/bin/sh\nexec python "{MANAGE[1]}" "$@"')
        script.chmod(0o755)

    def place(self, text):
        for theirs, ours in self.addresses.items():
            text = text.replace(theirs, ours)
        return text

    def within(self, name):
        (home := self.folder / name).mkdir(exist_ok=True)
        given = self.services[name]["environment"]
        environment = {key: self.place(value) for key, value in given.items() if value is not None}
        path = [str(self.folder), str(Path(sys.executable).parent), os.environ["PATH"]]
        machine = {
            "PATH": os.pathsep.join(path),
            "PYTHONPATH": str(SOURCE),
            "ARENA_HOME": str(home),
        }
        machine |= {"HOME": str(Path.home()), "OMP_NUM_THREADS": "1"}
        return {"cwd": home, "env": environment | machine | {"AWS_EC2_METADATA_DISABLED": "true"}}

    def start(self, name, *more):
        command = [*map(self.place, self.services[name]["command"]), *more]
        log = self.stack.enter_context((self.folder / f"{name}.log").open("w"))
        process = subprocess.Popen(command, stdout=log, stderr=log, **self.within(name))
        self.processes[name] = self.stack.enter_context(process)
        self.stack.callback(process.terminate)
        return process

    def execute(self, name, line):
        """As `docker compose exec` would."""
        shell = ["sh", "-c", self.place(line)]
        return subprocess.run(shell, capture_output=True, text=True, **self.within(name))

    def healthy(self, name):
        return self.execute(name, self.services[name]["healthcheck"]["test"][1]).returncode == 0

    def log(self, name):
        return (self.folder / f"{name}.log").read_text()

    def call(self, method, path, **options):
        headers = {"Authorization": f"Bearer {self.token}"}
        response = requests.request(method, f"{self.url}/api/{path}", headers=headers, **options)
        assert response.ok, response.text
        return response

    def finished(self, path):
        def ended():
            work = self.call("GET", path).json()
            state = work.get("state") or work["progress"]["state"]
            assert state not in ("failed", "cancelled"), work
            return state == "done" and work

        return wait_for(ended, 300)

    def metrics(self):
        return samples(self.call("GET", "metrics/").text)


@pytest.fixture
def cluster(compose, postgres, bucket, tmp_path):
    services = compose(POSTGRES_PASSWORD="abc123", ARENA_WEB_PROCESSES=1, **bucket)
    with ExitStack() as stack:
        cluster = Cluster(services, tmp_path, postgres.create(), stack)
        cluster.start("redis", "--bind", "127.0.0.1", "--port", str(cluster.redis_port))
        wait_for(lambda: cluster.healthy("redis"))
        assert cluster.start("migrate").wait() == 0, cluster.log("migrate")
        assert not cluster.healthy("rollout")
        made = "basalt-arena create_operator >&2 && basalt-arena create_token script --json"
        cluster.token = json.loads(cluster.execute("web", made).stdout)["token"]
        for name in OURS:
            cluster.start(name)
        yield cluster


def rate_one_pair(cluster, study):
    """As a guest. Gives the two videos, and all else that they were sent."""
    rater, link = requests.Session(), cluster.call("POST", "invitations/", json={"study": study})
    rater.headers["Connection"] = "close"
    rater.get(link.json()["url"])
    rater.headers["X-CSRFToken"] = rater.cookies["csrftoken"]
    received = [rater.post(link.json()["url"])]
    home = received[0].url.removesuffix("instructions/")
    received.append(rater.post(received[0].url, {"playback": "works"}))
    received.append(rater.post(f"{home}turn/", json={"answers": []}))
    [pair] = received[-1].json()["pairs"]
    videos = [rater.get(cluster.url + pair[side]["url"]) for side in ("left", "right")]
    part = rater.get(videos[0].url, headers={"Range": "bytes=100-199"})
    assert (part.status_code, part.content) == (206, videos[0].content[100:200])
    answer = {"token": pair["token"], "choice": "left"}
    received.append(rater.post(f"{home}turn/", json={"answers": [answer]}))
    assert received[-1].json()["receipts"][0]["status"] == "stored"
    return videos, [*received, part]


def test_processes_that_share_only_database_broker_and_bucket_do_the_whole_job(
    cluster, bucket, short_seeds, tiny_checkpoint, tmp_path
):
    wait_for(lambda: cluster.healthy("web"))
    wait_for(lambda: all(cluster.metrics()["arena_workers", name] for name in OURS[1:]))
    assert all(map(cluster.healthy, OURS))

    # A worker that was not told of the bucket would keep its videos to itself.
    astray = cluster.execute("migrate", "ARENA_STORAGE= timeout 100 celery --app arena worker")
    assert astray.returncode == 1 and "the scheduler does not share" in astray.stderr

    # From the web server to a worker: a video to import, and a checkpoint to play.
    picture = ["-f", "lavfi", "-i", "testsrc=duration=0.5:size=64x36"]
    tagged = [*picture, "-metadata", f"title={RIVAL}", tmp_path / "play.mp4"]
    subprocess.run([ffmpeg_path(), "-v", "error", *tagged], check=True)
    about = {"task": "FindCave", "world": "voxel", "policy": RIVAL, "seed": short_seeds[0]}
    video = {"video": (f"{RIVAL}.mp4", (tmp_path / "play.mp4").read_bytes())}
    upload = cluster.call("POST", "episodes/", data=about, files=video).json()
    checkpoint = {"checkpoint": tiny_checkpoint.read_bytes()}
    cluster.call("POST", "policies/", data={"name": "uploaded"}, files=checkpoint)
    trial = {"task": "FindCave", "policy": "uploaded", "seeds": "800001"}
    evaluation = cluster.call("POST", "training/evaluate/", json=trial).json()
    order = {"task": "FindCave", "policies": ["teacher"], "seeds": str(short_seeds[0])}
    batch = cluster.call("POST", "batches/", json=order).json()
    [imported] = cluster.finished(f"imports/{upload['id']}/")["result"]["episodes"]
    assert imported["video"].startswith(f"{bucket['ARENA_STORAGE']}/videos/")
    assert cluster.finished(f"runs/{evaluation['id']}/")["result"]["episodes"] == 1
    cluster.finished(f"batches/{batch['id']}/")

    # From the workers to a rater, who learns nothing of who played or where it is kept.
    question = {"name": "blind", "task": "FindCave", "policies": [RIVAL, "teacher"]}
    study = cluster.call("POST", "studies/", json=question).json()
    videos, others = rate_one_pair(cluster, study["id"])
    assert all(b"ftyp" in each.content[:12] and not each.history for each in videos)
    names = {name.lower() for each in videos for name in each.headers}
    assert not [name for name in names if name in ("etag", "last-modified") or "amz" in name]
    seen = b"".join(f"{r.url} {r.headers}".encode() + r.content for r in [*videos, *others]).lower()
    secrets = [RIVAL, "teacher", "x264 - core", Path(imported["video"]).stem]
    secrets += [bucket["AWS_ENDPOINT_URL"], bucket["ARENA_STORAGE"].rpartition("/")[2]]
    assert not [secret for secret in secrets if secret.encode() in seen]

    export = cluster.call("POST", "exports/", json={"study": "blind", "format": "jsonl"}).json()
    cluster.finished(f"runs/{export['id']}/")
    assert RIVAL in cluster.call("GET", f"exports/{export['id']}/file/").text
    assert cluster.metrics()["arena_judgments_total", "people"] == 1
    assert not list(tmp_path.glob("*/files")) and not list(tmp_path.glob("*/*.sqlite3"))

    for name in OURS:
        cluster.processes[name].terminate()
    assert [cluster.processes[name].wait() for name in OURS] == [0] * len(OURS)
    logs = {name: cluster.log(name).splitlines() for name in OURS}
    lines = {
        name: [json.loads(line) for line in log if line[:1] == "{"] for name, log in logs.items()
    }
    assert not [line for log in lines.values() for line in log if line["level"] == "ERROR"]
    assert len(lines["web"]) == len(logs["web"]) > 10
    assert [line["state"] for line in lines["rollout"] if line.get("kind") == "rollout"] == ["done"]

import os
import shutil
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from tests.fixtures import require, wait_for
from tests.worlds.minerl.test_game import CAVE, episode
from worlds.guests.crashes import Crashed, with_retries
from worlds.guests.spare import Spare
from worlds.minerl import diagnosis, launching
from worlds.minerl.game import MineRLGame
from worlds.minerl.launching import minerl_game
from worlds.minerl.settings import GameSettings
from worlds.tasks import TASKS


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("java_dies", "the game stopped answering"),
        ("python_dies", "died during step"),
        ("step_hangs", "no answer to step within 1 s"),
        ("no_opengl", "no working OpenGL: install libgl1-mesa-dri"),
    ],
)
def test_a_crash_leaves_nothing_and_the_episode_is_played_in_a_new_process(
    minerl, monkeypatch, fault, cause
):
    minerl.plan(fault)
    if fault == "step_hangs":
        monkeypatch.setenv("ARENA_MINERL_STEP_SECONDS", "1")
    crashes = []

    def on_crash(crash):
        assert minerl.left_behind() == []
        monkeypatch.delenv("ARENA_MINERL_STEP_SECONDS", raising=False)
        crashes.append(crash)

    assert len(with_retries(episode, 1, on_crash).actions) == 8
    [crash] = crashes
    assert cause in crash.cause and "Gym has been unmaintained" in crash.log and not crash.lost
    assert len(minerl.seen("launch")) == 2


def test_a_launch_that_hangs_is_ended_from_outside(minerl):
    minerl.plan("launch_hangs")
    with closing(launching._start(CAVE, GameSettings.from_environment())) as guest:
        with pytest.raises(Crashed, match="no answer to reset"):
            MineRLGame(guest, CAVE, 1, GameSettings(launch_seconds=1))
        assert minerl.left_behind() == []


def test_a_game_is_reused_then_restarted_and_each_episode_gets_its_seed(minerl, monkeypatch):
    monkeypatch.setenv("ARENA_MINERL_EPISODES", "2")
    for task, seed in [("FindCave", 4), ("FindCave", 5), ("FindCave", 6), ("MakeWaterfall", 7)]:
        episode(TASKS[task], seed)
    events = [event.get("seed", "launch") for event in minerl.seen("launch", "reset")]
    assert events == ["launch", 4, 5, "launch", 6, "launch", 7]
    assert minerl.seen("reset")[-1]["env_id"] == "MineRLBasaltMakeWaterfall-v0"


def test_a_game_whose_java_died_between_episodes_is_replaced(minerl):
    episode()
    java = psutil.Process(minerl.seen("launch")[0]["processes"][1])
    java.kill()
    wait_for(lambda: java.status() == psutil.STATUS_ZOMBIE)
    crashes = []
    assert len(with_retries(episode, 1, crashes.append).actions) == 8
    assert len(crashes) == 1 and len(minerl.seen("launch")) == 2


def test_an_idle_game_gives_its_memory_back(minerl, monkeypatch):
    monkeypatch.setattr(launching, "SPARE_GAME", Spare(idle_seconds=0.05))
    episode()
    assert wait_for(lambda: minerl.seen("launch") and not minerl.left_behind())


def test_killing_the_worker_and_its_group_outright_leaves_nothing(minerl):
    minerl.plan("launch_hangs")
    code = (
        "from worlds.minerl.launching import minerl_game; from worlds.tasks import TASKS\n"
        "with minerl_game(TASKS['FindCave'], 1): pass"
    )
    environment = os.environ | {"TMPDIR": str(minerl.home)}
    with subprocess.Popen([sys.executable, "-c", code], env=environment, process_group=0) as worker:
        try:
            wait_for(lambda: minerl.seen("listening"))
            assert len(minerl.left_behind()) == 4
        finally:
            os.killpg(worker.pid, signal.SIGKILL)
    wait_for(lambda: not minerl.left_behind())


def test_the_game_gets_its_heap_and_none_of_our_secrets(minerl, monkeypatch):
    monkeypatch.setenv("ARENA_MINERL_HEAP", "3G")
    secrets = ("ARENA_SECRET_KEY", "DATABASE_URL", "REDIS_URL", "AWS_SECRET_ACCESS_KEY")
    for name in secrets:
        monkeypatch.setenv(name, "secret")
    episode()
    environment = minerl.seen("launch")[0]["environment"]
    assert "-Xmx3G" in environment["_JAVA_OPTIONS"].split()
    assert environment["PATH"].startswith(f"{minerl.home}/jdk/bin")
    assert not environment.keys() & set(secrets)


def test_games_share_no_network_display_or_folder(minerl, monkeypatch):
    require(shutil.which("Xvfb"), "Xvfb")
    monkeypatch.delenv("ARENA_MINERL_DISPLAY")
    monkeypatch.delenv("ARENA_MINERL_NETWORK")
    if not all(each.ok for each in diagnosis.examine_machine(GameSettings.from_environment())):
        pytest.skip("this machine allows no user namespaces")
    with socket.create_server(("127.0.0.1", 0)) as ours:
        minerl.plan(port=ours.getsockname()[1])
        with minerl_game(CAVE, 1), minerl_game(CAVE, 2):
            one, other = launches = minerl.seen("launch")
            displays = {launch["environment"]["DISPLAY"][1:] for launch in launches}
            sockets = [Path(f"/tmp/.X11-unix/X{number}") for number in displays]
            assert [path.is_socket() for path in sockets] == [True, True]
    assert one["network"] != other["network"] != Path("/proc/self/ns/net").stat().st_ino
    assert one["folder"] != other["folder"]
    assert not (minerl.home / "installed/saves").exists()


def test_games_on_a_shared_network_launch_one_at_a_time(minerl):
    minerl.plan(launch_takes=0.3)
    with ThreadPoolExecutor() as pool:
        assert len(list(pool.map(lambda seed: episode(seed=seed), [1, 2]))) == 2
    events = [event["event"] for event in minerl.seen("launch", "listening")]
    assert events == ["launch", "listening"] * 2

import sys

import pytest

from tests.fixtures.minerl import write_program
from worlds.errors import UserError
from worlds.guests.crashes import Crashed
from worlds.minerl.diagnosis import examine, examine_machine
from worlds.minerl.launching import minerl_game
from worlds.minerl.settings import GameSettings
from worlds.tasks import TASKS


def faults(examination=examine):
    findings = examination(GameSettings.from_environment())
    return {finding.subject: finding.detail for finding in findings if not finding.ok}


def test_a_bare_machine_is_told_everything_that_it_lacks_at_once(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    found = {each.subject: each.detail for each in examine(GameSettings()) if not each.ok}
    assert "ARENA_MINERL_PYTHON is not set" in found["Interpreter"]
    assert "Install JDK 8" in found["Java"]
    assert "ARENA_MINERL_NETWORK=shared" in found["Network"]
    assert sys.platform != "linux" or "Install xvfb" in found["Display"]


def test_a_missing_an_old_and_an_unbuilt_minerl_are_told_apart(minerl, monkeypatch):
    minerl.plan(old_version=True)
    assert "wrong MineRL, with 64x64 frames" in faults()["MineRL"]
    minerl.plan()
    (minerl.home / "installed/launchClient.sh").unlink()
    assert "installed without its game" in faults()["MineRL"]
    monkeypatch.setenv("ARENA_MINERL_PYTHON", sys.executable)
    assert faults()["MineRL"].startswith("MineRL is not installed. With JDK 8, run:")


def test_the_wrong_java_and_a_dead_display_are_named(minerl, monkeypatch):
    assert faults(examine_machine) == {}
    write_program(minerl.home / "jdk/bin/java", "echo 'openjdk version \"17.0.15\" 2025' >&2")
    monkeypatch.setenv("ARENA_MINERL_DISPLAY", ":54321")
    found = faults(examine_machine)
    assert "is Java 17.0.15, and MineRL needs Java 8" in found["Java"]
    assert "No X server runs on :54321" in found["Display"]


def test_a_fault_of_the_installation_stops_a_rollout_and_is_no_crash(minerl):
    minerl.plan(old_version=True)
    with (
        pytest.raises(UserError, match="wrong MineRL") as caught,
        minerl_game(TASKS["FindCave"], 1),
    ):
        pass
    assert not isinstance(caught.value, Crashed) and not minerl.seen("launch")


@pytest.mark.parametrize(
    ("name", "value"),
    [("HEAP", "4"), ("EPISODES", "0"), ("STEP_SECONDS", "0.0"), ("NETWORK", "off"), ("GAMES", "x")],
)
def test_a_bad_setting_is_named(monkeypatch, name, value):
    monkeypatch.setenv(f"ARENA_MINERL_{name}", value)
    with pytest.raises(UserError, match=f"ARENA_MINERL_{name} cannot be '{value}'"):
        GameSettings.from_environment()

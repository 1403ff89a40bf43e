import re

import pytest

from arena.home import SOURCE
from jobs.kinds import QUEUES

PASSWORD = {"POSTGRES_PASSWORD": "abc123"}


def test_there_is_no_default_secret(compose):
    with pytest.raises(ValueError, match="put a password"):
        compose()
    assert compose(**PASSWORD)["web"]["environment"]["ARENA_SECRET_KEY"] is None


def test_every_service_is_checked_and_only_the_web_server_is_open_on_loopback(compose):
    services = compose(**PASSWORD)
    workers = {"rollout", "train", "default", "scheduler"}
    assert set(services) == {"web", "migrate", "postgres", "redis", *workers}
    assert [name for name, each in services.items() if "healthcheck" not in each] == ["migrate"]
    ports = [(name, port) for name, each in services.items() for port in each.get("ports", ())]
    assert [(name, port["host_ip"]) for name, port in ports] == [("web", "127.0.0.1")]
    assert all(services[name]["volumes"] for name in ("web", "postgres", *workers))


def test_the_profiles_serve_every_queue_and_reserve_a_gpu(compose):
    services = compose("--profile=minerl", "--profile=gpu", **PASSWORD)
    commands = [each["command"] for each in services.values() if "worker" in each["command"]]
    assert {command[-1] for command in commands} == set(QUEUES)
    [device] = services["train-gpu"]["deploy"]["resources"]["reservations"]["devices"]
    assert device["capabilities"] == ["gpu"]
    stage = services["minerl"]["build"]["target"]
    assert f" AS {stage}\n" in (SOURCE / "Dockerfile").read_text()


def test_a_hub_opens_its_database_on_the_private_address_only(compose):
    files = ["--file=docker-compose.yml", "--file=docker-compose.hub.yml"]
    with pytest.raises(ValueError, match="HUB_ADDRESS"):
        compose(*files, **PASSWORD)
    services = compose(*files, **PASSWORD, HUB_ADDRESS="127.0.0.5")
    for name in ("postgres", "redis"):
        assert [port["host_ip"] for port in services[name]["ports"]] == ["127.0.0.5"]


def test_every_setting_in_the_manual_reaches_the_containers(compose):
    manual = (SOURCE / "docs/settings.md").read_text().partition("## Docker Compose only")[0]
    listed = set(re.findall(r"`((?:ARENA|AWS)_\w+)`", manual))
    passed = compose(**PASSWORD)["web"]["environment"]
    assert listed - set(passed) == {"ARENA_HOME", "ARENA_DEBUG"}


def test_every_image_gets_the_extras_and_the_game_its_deadlines(compose):
    asked = {"ARENA_EXTRAS": "text", "TORCH_INDEX": "small", "ARENA_MINERL_LAUNCH_SECONDS": "900"}
    services = compose("--profile=minerl", "--profile=gpu", **PASSWORD, **asked)
    built = {name: each["build"]["args"] for name, each in services.items() if "build" in each}
    assert {arguments["ARENA_EXTRAS"] for arguments in built.values()} == {"text"}
    assert [name for name in built if not built[name]["TORCH_INDEX"]] == ["train-gpu"]
    assert services["minerl"]["environment"]["ARENA_MINERL_LAUNCH_SECONDS"] == "900"


def test_no_image_that_runs_ends_as_root():
    stages = re.split(r"^FROM ", (SOURCE / "Dockerfile").read_text(), flags=re.MULTILINE)
    running = [stage for stage in stages if "\nCMD " in stage]
    assert [re.findall(r"^USER (\w+)", stage, re.MULTILINE)[-1] for stage in running] == [
        "1000"
    ] * 2

import pytest

from tests.trajectories.imports.samples import numbered_video


@pytest.fixture(autouse=True)
def storage(settings, tmp_path_factory):
    settings.MEDIA_ROOT = tmp_path_factory.mktemp("files")
    return settings.MEDIA_ROOT


@pytest.fixture(scope="session")
def clip(tmp_path_factory):
    return numbered_video(tmp_path_factory.mktemp("clip") / "clip.mp4")


@pytest.fixture
def bring(command):
    """`import_episodes` under FindCave and a policy called human."""
    return lambda *arguments: command(
        "import_episodes", *arguments, "--task", "FindCave", "--policy", "human"
    )

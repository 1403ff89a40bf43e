import sys

import pytest

from agent.outside import registry
from agent.outside.registry import outside_policies
from worlds.errors import UserError


@pytest.fixture
def listing(tmp_path, monkeypatch):
    def read(content):
        path = tmp_path / "policies.toml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        monkeypatch.setenv("ARENA_POLICIES", str(path))
        return outside_policies()

    return read


def test_an_entry_point_registers_a_policy_without_importing_it(tmp_path, monkeypatch):
    package = tmp_path / "theirs-1.dist-info"
    package.mkdir()
    (package / "METADATA").write_text("Name: theirs\nVersion: 1\n")
    (package / "entry_points.txt").write_text(
        "[basalt_arena.policies.minerl]\nboth = theirs.bot:Bot\nreal = theirs:Real\n"
        "[basalt_arena.policies.voxel]\nboth = theirs.bot:Bot\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(registry, "_installed", registry._installed.__wrapped__)
    found = outside_policies()
    assert (found["both"].factory, found["both"].worlds) == ("theirs.bot:Bot", ("voxel", "minerl"))
    assert found["real"].worlds == ("minerl",) and "theirs" not in sys.modules


def test_paths_are_taken_from_the_files_folder_however_it_was_saved(listing, tmp_path):
    text = '\ufeff[a]\r\nfactory = "m:f"\r\npath = "src"\r\npython = "env/bin/python"\r\n'
    policy = listing(text)["a"]
    assert (policy.path, policy.python) == ((f"{tmp_path}/src",), f"{tmp_path}/env/bin/python")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[a", "There is a mistake in .*policies.toml: Expected"),
        ('factory = "m:f"', "factory stands before any"),
        ("[a]", r"\[a\] needs factory"),
        ('[a]\nfactory = "bot.py"', r"\[a\] needs factory"),
        ('[a]\nfactory = "m:f"\nworld = "voxel"', "has world, which is none of"),
        ('[a]\nfactory = "m:f"\nworlds = "voxel"', "must be a list"),
        ('[a]\nfactory = "m:f"\nworlds = ["mars"]', "must list some of voxel, minerl"),
        ('[a]\nfactory = "m:f"\nact_seconds = 0', "must be above 0"),
        ('[a]\nfactory = "m:f"\noptions = {since = 2024-01-01}', "Put dates .* in quotes"),
        ("[a]".encode("utf-16"), "Save it as UTF-8"),
    ],
)
def test_a_mistake_in_the_list_is_named(listing, content, message):
    with pytest.raises(UserError, match=message):
        listing(content)

"""The outside policies that this machine's operator has installed or listed.

Reading the list imports none of them, so the web process may do it. Nothing that arrives through
a page or the API can add to it.
"""

import json
import os
import re
import sys
import tomllib
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from worlds.errors import UserError
from worlds.minerl.settings import program_path
from worlds.tasks import WORLDS

SETTING = "ARENA_POLICIES"  # the path of a TOML file
GROUP = "basalt_arena.policies"  # of entry points, followed by a dot and a world
MINERL_PYTHON = "minerl"  # as `python`, stands for the interpreter that has MineRL
_ADAPTERS = Path(__file__).with_name("adapters")
_SHIPPED = {"vpt": "openai_vpt:VPT"}
_TYPES: dict[str, tuple[Any, str]] = {
    "factory": (str, "text"),
    "path": (str, "text"),
    "python": (str, "text"),
    "worlds": (list, "a list"),
    "description": (str, "text"),
    "options": (dict, "a table"),
    "load_seconds": (int | float, "a number"),
    "act_seconds": (int | float, "a number"),
}


@dataclass(frozen=True)
class OutsidePolicy:
    name: str
    factory: str  # module:name of whatever makes the policy, given `options`
    worlds: tuple[str, ...] = ("minerl",)  # that it was made for
    python: str = sys.executable
    path: tuple[str, ...] = ()  # folders to import from
    folder: str = "."  # that it runs in
    description: str = ""
    options: dict[str, Any] = field(default_factory=dict)
    load_seconds: float = 300.0
    act_seconds: float = 60.0


def outside_policies() -> dict[str, OutsidePolicy]:
    """By name. One in the setting's file takes the place of an installed one."""
    setting = os.environ.get(SETTING, "").strip()
    return _installed() | (_listed(Path(setting).expanduser().absolute()) if setting else {})


@cache
def _installed() -> dict[str, OutsidePolicy]:
    found: dict[str, OutsidePolicy] = {}
    for world in WORLDS:
        for point in entry_points(group=f"{GROUP}.{world}"):
            worlds = (*found[point.name].worlds, world) if point.name in found else (world,)
            found[point.name] = OutsidePolicy(point.name, f"{point.module}:{point.attr}", worlds)
    return found


def _listed(file: Path) -> dict[str, OutsidePolicy]:
    try:
        tables = tomllib.loads(file.read_text("utf-8-sig"))
        return {name: _policy(name, table, file.parent) for name, table in tables.items()}
    except OSError as error:
        raise UserError(f"Cannot read {file}, which {SETTING} names: {error.strerror}.") from error
    except UnicodeError as error:
        raise UserError(f"{file} is not UTF-8 text. Save it as UTF-8.") from error
    except ValueError as error:
        raise UserError(f"There is a mistake in {file}: {error}.") from error


def _policy(name: str, table: Any, folder: Path) -> OutsidePolicy:
    _check(name, table)
    fields = table | {"folder": str(folder), "worlds": tuple(table.get("worlds", ["minerl"]))}
    fields["path"] = (str(folder / Path(table.get("path", ".")).expanduser()),)
    if table["factory"] in _SHIPPED:
        fields["factory"] = _SHIPPED[table["factory"]]
        fields["path"] += (str(_ADAPTERS),)
        fields.setdefault("python", MINERL_PYTHON)
    fields["python"] = program_path(fields.get("python", sys.executable), folder)
    return OutsidePolicy(name, **fields)


def _check(name: str, table: Any) -> None:
    if not isinstance(table, dict):
        raise ValueError(f"{name} stands before any [policy name]")
    for key, value in table.items():
        if key not in _TYPES:
            raise ValueError(f"[{name}] has {key}, which is none of {', '.join(_TYPES)}")
        kind, in_words = _TYPES[key]
        if not isinstance(value, kind):
            raise ValueError(f"{key} in [{name}] must be {in_words}")
        if key.endswith("_seconds") and not 0 < value <= 86_400:
            raise ValueError(f"{key} in [{name}] must be above 0 and at most a day")
    factory = table.get("factory", "")
    if factory not in _SHIPPED and not re.fullmatch(r"[\w.]+:[\w.]+", factory):
        raise ValueError(f'[{name}] needs factory = "module:name", or "vpt"')
    try:
        json.dumps(table)
    except TypeError:
        raise ValueError(f"[{name}] has a date or a time. Put dates and times in quotes") from None
    worlds = table.get("worlds", WORLDS)
    if not worlds or any(world not in WORLDS for world in worlds):
        raise ValueError(f"worlds in [{name}] must list some of {', '.join(WORLDS)}")

"""Where MineRL is installed and how it is run. docs/minerl.md explains each variable."""

import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path

from worlds.errors import UserError

_PREFIX = "ARENA_MINERL_"


@dataclass(frozen=True)
class GameSettings:
    python: str = ""  # the interpreter that has MineRL
    java_home: str = ""  # of JDK 8, if the `java` on PATH is another
    display: str = ""  # an X server to share, rather than an Xvfb for each game
    private_network: bool = True
    heap: str = "4G"
    episodes: int = 5  # between restarts, because the game leaks memory
    games: int = 1  # that a command or the embedded server plays at once
    launch_seconds: float = 600.0  # for starting the game, and for making each world
    step_seconds: float = 60.0

    @classmethod
    def from_environment(cls) -> "GameSettings":
        count, seconds = r"[1-9][0-9]{0,5}", r"(?=.*[1-9])[0-9]{1,6}(\.[0-9]+)?"
        return cls(
            python=program_path(_read("PYTHON")),
            java_home=_read("JAVA_HOME") and str(Path(_read("JAVA_HOME")).expanduser().absolute()),
            display=_read("DISPLAY"),
            private_network=_read("NETWORK", "private", "private|shared") == "private",
            heap=_read("HEAP", cls.heap, count + "[MGmg]"),
            episodes=int(_read("EPISODES", str(cls.episodes), count)),
            games=int(_read("GAMES", str(cls.games), count)),
            launch_seconds=float(_read("LAUNCH_SECONDS", f"{cls.launch_seconds:g}", seconds)),
            step_seconds=float(_read("STEP_SECONDS", f"{cls.step_seconds:g}", seconds)),
        )

    @property
    def own_display(self) -> bool:
        return sys.platform == "linux" and not self.display

    @property
    def environment(self) -> dict[str, str]:
        """What the game's processes get on top of ours."""
        folders = [f"{self.java_home}/bin"] if self.java_home else []
        path = {"PATH": os.pathsep.join(folders + os.get_exec_path())}
        return path | ({"DISPLAY": self.display} if self.display else {})


def program_path(program: str, folder: Path = Path()) -> str:
    """A name on PATH, or a path that holds in any folder. A venv's links must stay unresolved."""
    return str((folder / Path(program).expanduser()).absolute()) if "/" in program else program


def _read(name: str, default: str = "", pattern: str = ".*") -> str:
    value = os.environ.get(_PREFIX + name, "").strip() or default
    if not re.fullmatch(pattern, value):
        raise UserError(f"{_PREFIX}{name} cannot be {value!r}. Its default is {default}.")
    return value

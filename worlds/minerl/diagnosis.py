"""What the game needs of a machine, and how to mend each thing that is missing."""

import re
import shutil
import subprocess
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from worlds.actions import KEYS
from worlds.guests.crashes import Crashed
from worlds.guests.guest import Guest
from worlds.minerl.settings import GameSettings
from worlds.tasks import TASKS, VIDEO_SIZE

SERVICE = Path(__file__).with_name("service.py")
REQUIREMENTS = Path(__file__).with_name("requirements.txt")
PRIVATE_NETWORK = ("unshare", "--map-root-user", "--net")
_PROBE_SECONDS = 60

# What the game prints when it cannot go on, and what that means.
_SYMPTOMS = {
    r"GLFW error|GLX13 config": "The display has no working OpenGL: install libgl1-mesa-dri.",
    r"OutOfMemoryError": "Java ran out of memory: raise ARENA_MINERL_HEAP.",
    r"Could not reserve enough space|insufficient memory": "Lower ARENA_MINERL_HEAP.",
    r"Unable to access jarfile": "The game was never built: install MineRL again with JDK 8.",
    r"Xvfb could not start": "Xvfb could not start: mend it, or set ARENA_MINERL_DISPLAY.",
}


@dataclass(frozen=True)
class Finding:
    subject: str
    ok: bool
    detail: str  # what was found and, if that will not do, how to mend it


def examine(settings: GameSettings) -> list[Finding]:
    """Everything at once, so that one run names all that is missing."""
    findings = examine_machine(settings)
    if findings[0].ok:
        with closing(Guest("MineRL", [settings.python], SERVICE)) as guest:
            findings.insert(1, examine_minerl(guest, settings))
    return findings


def examine_machine(settings: GameSettings) -> list[Finding]:
    return [_interpreter(settings), _java(settings), _display(settings), _network(settings)]


def examine_minerl(guest: Guest, settings: GameSettings) -> Finding:
    """PyPI's MineRL has the same ids and 1.0.2 calls itself 1.0.0, so go by the spaces."""
    mend = f"With JDK 8, run: {settings.python} -m pip install -r {REQUIREMENTS}"
    try:
        found = guest.call("inspect", settings.launch_seconds, env_id=TASKS["FindCave"].minerl_id)
    except Crashed as error:
        if re.search(r"No module named '(minerl|gym)'", str(error)):
            return Finding("MineRL", False, f"MineRL is not installed. {mend}")
        return Finding("MineRL", False, str(explain(error, otherwise=mend)))
    height, width, _ = found["frame"]
    if (width, height) != VIDEO_SIZE or set(found["actions"]) != {*KEYS, "camera"}:
        wrong = f"This is the wrong MineRL, with {width}x{height} frames and other actions"
        return Finding("MineRL", False, f"{wrong}: PyPI's 0.4 is an older game. {mend}")
    if not found["built"]:
        unbuilt = "MineRL is installed without its game"
        return Finding("MineRL", False, f"{unbuilt}. {mend} --force-reinstall")
    return Finding("MineRL", True, "It has the spaces of MineRL 1.0.")


def explain(crash: Crashed, otherwise: str = "") -> Crashed:
    """The crash with advice, if the end of its log shows a known cause."""
    known = (advice for symptom, advice in _SYMPTOMS.items() if re.search(symptom, crash.log))
    return Crashed(f"{str(crash).rstrip('.')}. {next(known, otherwise)}".rstrip(), crash.log)


def _interpreter(settings: GameSettings) -> Finding:
    if shutil.which(settings.python):
        return Finding("Interpreter", True, settings.python)
    fault = f"is {settings.python}, which is no program" if settings.python else "is not set"
    mend = (
        f"Make a virtual environment of Python 3.8 to 3.11, install {REQUIREMENTS} in it, "
        "and set the variable to its bin/python."
    )
    return Finding("Interpreter", False, f"ARENA_MINERL_PYTHON {fault}. {mend}")


def _java(settings: GameSettings) -> Finding:
    mend = "Install JDK 8, and set ARENA_MINERL_JAVA_HOME to its folder."
    java = shutil.which(f"{settings.java_home}/bin/java" if settings.java_home else "java")
    if java is None:
        return Finding("Java", False, f"There is no java in {settings.java_home or 'PATH'}. {mend}")
    version = re.search(r'version "(.+?)"', _probe(java, "-version").stdout)
    if version is None or not version[1].startswith("1.8."):
        found = f"is Java {version[1]}" if version else "does not run"
        return Finding("Java", False, f"{java} {found}, and MineRL needs Java 8. {mend}")
    return Finding("Java", True, f"{java} is Java {version[1]}.")


def _display(settings: GameSettings) -> Finding:
    if settings.own_display:
        if shutil.which("Xvfb"):
            return Finding("Display", True, "Each game gets an Xvfb of its own.")
        mend = "Install xvfb and libgl1-mesa-dri, or set ARENA_MINERL_DISPLAY to an X server's."
        return Finding("Display", False, f"There is no display for the game. {mend}")
    local = re.fullmatch(r":([0-9]+)(\.[0-9]+)?", settings.display)
    if local and not Path(f"/tmp/.X11-unix/X{local[1]}").exists():
        mend = "Start one, or unset ARENA_MINERL_DISPLAY to have Xvfb used."
        return Finding("Display", False, f"No X server runs on {settings.display}. {mend}")
    if settings.display and not local and settings.private_network:
        mend = "Use a local one such as :0, or set ARENA_MINERL_NETWORK=shared."
        return Finding("Display", False, f"The game cannot reach {settings.display}. {mend}")
    return Finding("Display", True, f"Games share {settings.display or 'the desktop'}.")


def _network(settings: GameSettings) -> Finding:
    if not settings.private_network:
        return Finding("Network", True, "Shared: whoever reaches this machine reaches the game.")
    if shutil.which(PRIVATE_NETWORK[0]) and _probe(*PRIVATE_NETWORK, "true").returncode == 0:
        return Finding("Network", True, "Each game gets a private network with only loopback.")
    return Finding(
        "Network",
        False,
        "The game takes orders from anyone on any interface, and this machine cannot give it a "
        "private network. Allow user namespaces or, behind a firewall or in a container, set "
        "ARENA_MINERL_NETWORK=shared.",
    )


def _probe(*command: str) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            command,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            timeout=_PROBE_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired):
        return subprocess.CompletedProcess(command, 1, "")

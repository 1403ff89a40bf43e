"""Checking a MineRL installation from end to end, and keeping the evidence."""

import json
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from jobs.attempts import Watcher
from trajectories.video import encoding
from worlds.errors import UserError
from worlds.guests.crashes import Crashed
from worlds.minerl.diagnosis import Finding, examine
from worlds.minerl.launching import minerl_game
from worlds.minerl.settings import GameSettings
from worlds.minerl.trial import STEPS, try_out
from worlds.tasks import TASKS

_TASK = TASKS["FindCave"]  # it starts on open plains
_OF_THE_PLAY = ("steps", "steps_per_second", "launch_seconds", "video", "log")


def check_minerl(folder: Path, watcher: Watcher) -> dict[str, Any]:
    """The report. The game is played, and files are written, only if nothing is missing."""
    watcher(0.0, "Looking at the installation")
    findings, played = examine(GameSettings.from_environment()), dict.fromkeys(_OF_THE_PLAY)
    if all(finding.ok for finding in findings):
        try:
            folder.mkdir(parents=True, exist_ok=True)
            (folder / "game.log").touch()
        except OSError as error:
            raise UserError(f"Cannot write in {folder}: {error.strerror}.") from error
        played |= _play(folder, findings, watcher)
    checks = [asdict(finding) for finding in findings]
    report = {"ok": all(finding.ok for finding in findings), "checks": checks, **played}
    if played["log"]:
        (folder / "report.json").write_text(json.dumps(report, indent=2))
    return report


def _play(folder: Path, findings: list[Finding], watcher: Watcher) -> dict[str, Any]:
    """Adds what it finds to `findings`."""
    watcher(0.0, "Starting the game, which takes a minute or more")
    video, log, began = folder / "video.mp4", folder / "game.log", time.monotonic()
    try:
        with minerl_game(_TASK, _TASK.official_seeds[0]) as game, encoding(video) as write:
            launch_seconds = time.monotonic() - began

            def film(frame: np.ndarray) -> None:
                write(frame)
                watcher(game.steps / STEPS, "Playing")

            trial = try_out(game, lambda: game.observation["pov"], film)
            log.write_text(game.guest.log(), "utf-8")
    except Crashed as crash:
        log.write_text(crash.log, "utf-8")
        findings.append(Finding("Game", False, str(crash)))
        return {"log": str(log)}
    findings += trial.findings
    return {
        "steps": trial.steps,
        "steps_per_second": round(trial.steps_per_second, 1),
        "launch_seconds": round(launch_seconds, 1),
        "video": str(video),
        "log": str(log),
    }

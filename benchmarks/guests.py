"""What playing in another process costs a step, beside the 50 ms that a step of Minecraft lasts."""

import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import psutil

from benchmarks.measuring import report
from worlds.guests.guest import Guest
from worlds.tasks import STEPS_PER_SECOND, VIDEO_SIZE

STEPS = 3_000
ITEMS = 976  # in MineRL's inventory
IDLE_SERVICE = "class Service:\n    def act(self, observation): return {'forward': 1}\n"


def milliseconds_a_step(guest: Guest, observation: dict[str, object]) -> float:
    """CPU time of both processes."""

    def spent() -> float:
        others = psutil.Process().children(recursive=True)
        return time.process_time() + sum(sum(each.cpu_times()[:2]) for each in others)

    guest.call("act", 60, observation=observation)
    began = spent()
    for _ in range(STEPS):
        guest.call("act", 60, observation=observation)
    return (spent() - began) / STEPS * 1000


def main() -> bool:
    frame = np.zeros((*VIDEO_SIZE[::-1], 3), np.uint8)
    inventory = {f"item_number_{index}": np.array(0, np.int32) for index in range(ITEMS)}
    observations: dict[str, dict[str, object]] = {
        "a frame": {"pov": frame},
        "a frame and MineRL's inventory": {"pov": frame, "inventory": inventory},
    }
    met = True
    with tempfile.TemporaryDirectory() as folder:
        service = Path(folder, "idle.py")
        service.write_text(IDLE_SERVICE)
        with closing(Guest("The guest", [sys.executable], service)) as guest:
            for name, observation in observations.items():
                cost = milliseconds_a_step(guest, observation)
                tenth = 1000 / STEPS_PER_SECOND / 10
                met &= report(f"CPU ms to pass {name} and an action", cost, at_most=tenth)
    return met


if __name__ == "__main__":
    sys.exit(not main())

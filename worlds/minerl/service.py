"""Drives MineRL from inside its own interpreter: Python 3.8 or later, and nothing of ours."""

from __future__ import annotations

import fcntl
import importlib
import logging
import os
import socket
import struct
from pathlib import Path
from typing import Any

# What a game writes beside its launcher. Each game has its own.
_WRITTEN = ("crash-reports", "logs", "options.txt", "run", "saves", "usercache.json")
_SIOCSIFFLAGS, _IFF_UP = 0x8914, 1


class Service:
    def inspect(self, env_id: str) -> dict[str, Any]:
        """What is installed. This starts no Java."""
        import gym

        importlib.import_module("minerl")  # registers its ids
        env = gym.make(env_id)
        return {
            "frame": env.observation_space["pov"].shape,
            "actions": list(env.action_space.spaces),
            "built": (Path(_instances().MINECRAFT_DIR) / "launchClient.sh").exists(),
        }

    def prepare(self, env_id: str, heap: str, private_network: bool) -> None:
        import gym

        logging.basicConfig(level=logging.DEBUG)  # MineRL passes on Java's output at this level
        if private_network:
            _switch_on_loopback()
        folder = Path.cwd()
        instances = _instances()
        instances.MINECRAFT_DIR = str(_linked_copy(Path(instances.MINECRAFT_DIR), folder / "game"))
        # Java reads these after the launcher's own -Xmx4G.
        ours = f"-Xmx{heap} -Djava.io.tmpdir={folder} -Duser.home={folder}"
        os.environ["_JAVA_OPTIONS"] = f"{os.environ.get('_JAVA_OPTIONS', '')} {ours}".strip()
        self._env = gym.make(env_id)

    def reset(self, seed: int) -> dict[str, Any]:
        layer = self._env
        while layer is not None:
            # The shovel task's step counter survives reset(), and would cut later episodes short.
            if "num_steps" in vars(layer):
                layer.num_steps = 0
            layer = vars(layer).get("env")
        self._env.seed(seed)
        try:
            return dict(self._env.reset())
        except EOFError as error:  # its message is the whole of Java's output
            raise ChildProcessError("Java stopped before the game had started") from error

    def step(self, keys: dict[str, int], camera: list[float]) -> dict[str, Any]:
        import numpy as np

        action = dict(keys, camera=np.array(camera, np.float32))
        observation, _, done, info = self._env.step(action)
        # MineRL reports a crash as a normal last step with a noise frame, and even pays for it.
        if "error" in info:
            raise ConnectionError(f"the game stopped answering ({info['error']})")
        return {"observation": dict(observation), "done": done}


def _instances() -> Any:
    return importlib.import_module("minerl.env.malmo").InstanceManager


def _linked_copy(installed: Path, folder: Path) -> Path:
    """The launcher runs the game in whichever folder it is called from, saves and all."""
    folder.mkdir()
    for entry in installed.resolve().iterdir():
        if entry.name not in _WRITTEN:
            (folder / entry.name).symlink_to(entry)
    return folder


def _switch_on_loopback() -> None:
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _IFF_UP))

"""A stand-in for MineRL 1.0, with its spaces and its faults.

$STAND_IN/plan.json says which fault each launch shows, and the journal beside it what was seen.
"""

import functools
import json
import os
import signal
import socket
import subprocess
import time
from pathlib import Path
from types import SimpleNamespace

import gym
import numpy as np

from minerl.env.malmo import InstanceManager

HOME = Path(os.environ["STAND_IN"])
PLAN = json.loads((HOME / "plan.json").read_text())
JOURNAL = HOME / "journal.jsonl"
NETWORK = Path("/proc/self/ns/net")
FAULT_STEP = 5
PIXELS_A_DEGREE = 4.5


def note(**event):
    with JOURNAL.open("a") as file:
        file.write(json.dumps(event) + "\n")


class Game:
    def __init__(self, env_id, spec):
        self.env_id, self.spec, self.java, self.next_seed = env_id, spec, None, None
        shape, keys = tuple(spec["resolution_wh"][::-1]), list(spec["action_space"]["keys"])
        if PLAN.get("old_version"):
            shape, keys = (64, 64), ["camera", "attack", "equip", "use"]
        self.action_space = gym.Dict(dict.fromkeys(keys))
        self.observation_space = gym.Dict({"pov": SimpleNamespace(shape=(*shape, 3))})
        self.items = spec["observation_space"]["keys"].get("inventory", {}).get("keys")

    def seed(self, seed):
        assert isinstance(seed, int), "Seed must be an int!"
        self.next_seed = seed

    def launch(self):
        faults = PLAN.get("faults", [])[JOURNAL.read_text().count('"launch"') :]
        self.fault = faults[0] if faults else ""
        self.java = subprocess.Popen(["sleep", "600"], start_new_session=True)
        watcher = subprocess.check_output("setsid sleep 600 >&- & echo $!", shell=True)
        Path(InstanceManager.MINECRAFT_DIR, "saves").mkdir()
        note(
            event="launch",
            processes=[os.getpid(), self.java.pid, int(watcher)],
            folder=InstanceManager.MINECRAFT_DIR,
            environment=dict(os.environ),
            network=NETWORK.exists() and NETWORK.stat().st_ino,
        )
        time.sleep(PLAN.get("launch_takes", 0))
        self.listener = socket.create_server(("127.0.0.1", PLAN.get("port", 0)))
        socket.create_connection(self.listener.getsockname()).close()
        note(event="listening")
        if self.fault == "launch_hangs":
            time.sleep(600)
        if self.fault == "no_opengl":
            raise EOFError("Loading\nGLFW error 65542: GLX: No GLXFBConfigs returned\n\nFinished")

    def reset(self):
        if self.java is None:
            self.launch()
        if self.java.poll() is not None:
            raise AttributeError("'NoneType' object has no attribute 'sendall'")
        note(event="reset", env_id=self.env_id, seed=self.next_seed)
        blocks = np.random.default_rng(self.next_seed).integers(0, 255, (74, 120, 3), np.uint8)
        self.panorama = blocks.repeat(16, 0).repeat(16, 1)
        self.next_seed, self.steps, self.slot, self.menu, self.held = None, 0, 0, False, set()
        self.pitch = self.yaw = self.lift = 0.0
        return self.observe()

    def step(self, action):
        assert set(action) == set(self.action_space.spaces)
        self.steps += 1
        fault = self.fault if self.steps == FAULT_STEP else ""
        if fault == "step_hangs":
            time.sleep(600)
        if fault == "python_dies":
            os.kill(os.getpid(), signal.SIGKILL)
        keys = {key: str(value) for key, value in action.items() if key != "camera"}
        if fault == "java_dies" or not set(keys.values()) <= {"0", "1"}:
            self.java.kill()
            self.java.wait()
            self.held = set(self.items or ())
            noise = np.random.default_rng().integers(0, 255, (360, 640, 3), np.uint8)
            return dict(self.observe(), pov=noise), 0, True, {"error": "Connection timed out!"}
        self.move({key for key in keys if keys[key] == "1"} - {self.fault}, *action["camera"])
        self.held |= {item for item, step in PLAN.get("finds", {}).items() if step == self.steps}
        return self.observe(), 0.0, fault == "death", {}

    def move(self, pressed, pitch, yaw):
        self.pitch = np.clip(self.pitch + pitch, -80, 80)
        self.yaw += -yaw if self.fault == "mirrored" else yaw
        self.yaw += ("forward" in pressed) - ("back" in pressed)
        self.lift = 5 if "jump" in pressed else max(self.lift - 1, 0)
        self.menu ^= "inventory" in pressed
        self.slot = next((n for n in range(9) if f"hotbar.{n + 1}" in pressed), self.slot)

    def observe(self):
        top = int((90 + self.pitch - self.lift) * PIXELS_A_DEGREE)
        left = int(self.yaw * PIXELS_A_DEGREE + 640) % 1280
        upside_down = self.panorama[top : top + 360, left : left + 640][::-1].copy()
        pov = upside_down[::-1]  # a negative stride, as MineRL's has
        pov[-22:, 229:411] = 0
        pov[-22:, 229 + 20 * self.slot :][:, :22] = 255
        pov >>= self.menu
        if self.items is None:
            return {"pov": pov}
        return {"pov": pov, "inventory": {i: np.array(int(i in self.held)) for i in self.items}}


class Rules(gym.Wrapper):
    def __init__(self, game):
        super().__init__(game)
        self.num_steps = 0

    def reset(self):
        self.unpaid = list(self.spec.get("rewards_once_each", []))
        if self.items is None:  # the shovel task forgets to
            self.num_steps = 0
        return self.env.reset()

    def step(self, action):
        observation, reward, done, info = self.env.step(action)
        self.num_steps += 1
        for row in list(self.unpaid):
            if any(observation["inventory"][item] for item in row["any_of"]):
                self.unpaid.remove(row)
                reward += row["reward"]
                done |= row["any_of"] == ["diamond_shovel"]
        done |= self.items is None and bool(action["ESC"]) and self.fault != "ESC"
        if self.num_steps >= PLAN.get("limit", self.spec["max_episode_steps"]):
            done, info["TimeLimit.truncated"] = True, False
        return observation, reward, done, info


def build(env_id, spec):
    return gym.Wrapper(Rules(Game(env_id, spec)))


print("Gym has been unmaintained since 2022")  # whatever it prints must not reach the protocol
for env_id, spec in json.loads(Path(PLAN["spaces"]).read_text())["envs"].items():
    gym.registry[env_id] = functools.partial(build, env_id, spec)

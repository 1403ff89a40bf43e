"""Videos whose frames show their own numbers, and the action files that go with them."""

import json
import subprocess

import numpy as np

from trajectories.video import ffmpeg_path

BITS = 8
ESCAPE = "key.keyboard.escape"


def ffmpeg(*arguments, data=None):
    subprocess.run(
        [ffmpeg_path(), "-y", "-v", "error", *map(str, arguments)], input=data, check=True
    )


def numbered_video(path, frames=6, *options, first=0, rate=20, size=(160, 90)):
    """Grey above; below, the frame's number in binary."""
    width, height = size
    numbers = np.arange(first, first + frames)[:, None]
    pixels = np.full((frames, height, width), 128, np.uint8)
    pixels[:, height // 2 :] = ((numbers >> (np.arange(width) * BITS // width)) & 1)[:, None] * 255
    path.parent.mkdir(parents=True, exist_ok=True)
    source = [
        "-f",
        "rawvideo",
        "-pix_fmt",
        "gray",
        "-s",
        f"{width}x{height}",
        "-r",
        rate,
        "-i",
        "-",
    ]
    ffmpeg(*source, *options, path, data=pixels.tobytes())
    return path


def number_on(frame):
    height, width, _ = frame.shape
    row = frame[height * 3 // 4, (2 * np.arange(BITS) + 1) * width // (2 * BITS), 1]
    return int((row > 128) @ (1 << np.arange(BITS)))


def recorder_line(*keys, hotbar=0, tick=0, menu=False, **mouse):
    still = {"x": 640.0, "y": 360.0, "dx": 0.0, "dy": 0.0, "buttons": [], "newButtons": []}
    return {
        "mouse": {**still, **mouse},
        "keyboard": {"keys": list(keys), "newKeys": [], "chars": ""},
        "hotbar": hotbar,
        "tick": tick,
        "isGuiOpen": menu,
    }


def write_lines(path, lines):
    path.write_text("\n".join(map(json.dumps, lines)))
    return path


def demonstration(path, steps=6, *, first=0, escape=True, extra_frames=0):
    """Step n shows the number n, and moves the mouse n pixels."""
    lines = [recorder_line(tick=step, dx=first + step) for step in range(steps)]
    lines[-1]["keyboard"]["keys"] = [ESCAPE] if escape else []
    numbered_video(path, steps + extra_frames, first=first)
    write_lines(path.with_suffix(".jsonl"), lines)
    return path


def rollout_lines(steps):
    """As BASALT's script writes them. Step n turns n degrees, and the last presses ESC."""
    lines = [{"life_stats": {}, "action": {"camera": [[0.0, float(n)]]}} for n in range(steps)]
    lines[-1]["action"]["ESC"] = 1
    return lines

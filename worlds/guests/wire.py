"""The messages between us and a guest, and the guest's main program: `wire.py SOCKET SERVICE`.

A message is a line of JSON followed by the bytes of the frames that it mentions. This file also
runs in the guest's interpreter, so it keeps to Python 3.8 and imports nothing of ours.
"""

from __future__ import annotations

import json
import runpy
import socket
import sys
import traceback
from typing import Any

_FRAME = "__frame__"


class Wire:
    def __init__(self, link: socket.socket) -> None:
        self._link = link
        self._reader = link.makefile("rb")

    def send(self, message: dict[str, Any]) -> None:
        frames: list[bytes] = []

        def plain(value: Any) -> Any:
            if getattr(value, "ndim", 0) == 3 and value.dtype == "uint8":
                frames.append(value.tobytes())  # in reading order, whatever its strides
                return {_FRAME: value.shape}
            return value.tolist()

        self._link.sendall(json.dumps(message, default=plain).encode() + b"\n")
        for frame in frames:
            self._link.sendall(frame)

    def receive(self) -> dict[str, Any]:
        line = self._reader.readline()
        if not line.endswith(b"\n"):
            raise EOFError
        return json.loads(line, object_hook=self._restore)

    def _restore(self, fields: dict[str, Any]) -> Any:
        if _FRAME not in fields:
            return fields
        import numpy as np  # not at the top: a guest without it must still be able to say so

        frame = np.empty(fields[_FRAME], np.uint8)
        if self._reader.readinto(frame.data) != frame.size:
            raise EOFError
        return frame

    def close(self) -> None:
        self._reader.close()
        self._link.close()


def serve(wire: Wire, service: object) -> None:
    """Call the service's methods as asked, until the other side hangs up."""
    while True:
        try:
            request = wire.receive()
        except (EOFError, ConnectionError):
            return
        try:
            wire.send({"result": getattr(service, request["method"])(**request["arguments"])})
        except Exception as error:
            traceback.print_exc()
            lines = str(error).strip().splitlines() or [""]
            wire.send({"error": f"{type(error).__name__}: {lines[0]}"})


if __name__ == "__main__":
    sys.path[:] = [folder for folder in sys.path if folder != __file__.rpartition("/")[0]]
    inherited = socket.socket(fileno=int(sys.argv[1]))
    inherited.set_inheritable(False)
    serve(Wire(inherited), runpy.run_path(sys.argv[2])["Service"]())

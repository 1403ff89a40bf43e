"""Keeps a guest that was slow to start for the next episode."""

import atexit
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from worlds.guests.guest import Guest

IDLE_SECONDS = 120.0  # then an unused guest gives its memory back


class Spare:
    """At most one idle guest, which is lent again only to do the same thing."""

    def __init__(self, idle_seconds: float = IDLE_SECONDS) -> None:
        self._idle_seconds = idle_seconds
        self._lock = threading.RLock()
        self._kept: tuple[object, Guest, threading.Timer] | None = None
        atexit.register(self.close)

    @contextmanager
    def lend(
        self, purpose: object, start: Callable[[], Guest], episodes: int | None = None
    ) -> Iterator[Guest]:
        """A guest for one episode. It ends after `episodes` of them, or after any error."""
        guest = self._take(purpose) or start()
        try:
            yield guest
        except BaseException:
            guest.close()
            raise
        guest.episodes += 1
        if guest.episodes == episodes:
            guest.close()
            return
        timer = threading.Timer(self._idle_seconds, self.close)
        timer.daemon = True
        with self._lock:
            self.close()
            self._kept = (purpose, guest, timer)
            timer.start()

    def close(self) -> None:
        self._take(purpose=object())

    def _take(self, purpose: object) -> Guest | None:
        with self._lock:
            if self._kept is None:
                return None
            (kept_for, guest, timer), self._kept = self._kept, None
            timer.cancel()
            if kept_for == purpose and guest.alive:
                return guest
            guest.close()
            return None

"""Each visitor's share of one web process: CPU time, handlers and open responses."""

import threading
import time
from collections import OrderedDict
from dataclasses import dataclass

from django.conf import settings

REMEMBERED = 20_000  # visitors; the one longest unseen is forgotten, and starts afresh
DEAREST_REQUEST = 0.5  # CPU seconds: more is a process loading its libraries, not the visitor


@dataclass(frozen=True)
class Allowance:
    people: int  # how many raters' worth of CPU
    handlers: int  # requests worked on at once; the others wait their turn
    responses: int  # open at once, waiting or being read; the others are refused


RATER = Allowance(people=1, handlers=2, responses=24)
ADDRESS = Allowance(people=5, handlers=3, responses=64)  # a classroom signs in from one


class Share:
    """A bucket of CPU seconds, which refills steadily and holds a minute's worth."""

    def __init__(self, allowance: Allowance) -> None:
        self.handlers = threading.Semaphore(allowance.handlers)
        self.responses = threading.Semaphore(allowance.responses)
        self._rate: float = allowance.people * settings.RATER_CPU_SHARE
        self._full_at = 0.0
        self._lock = threading.Lock()

    def charge(self, cpu_seconds: float) -> None:
        with self._lock:
            start = max(self._full_at, time.monotonic())
            self._full_at = start + min(cpu_seconds, DEAREST_REQUEST) / self._rate

    @property
    def wait(self) -> float:
        """Seconds until there is something in it again."""
        return max(self._full_at - time.monotonic() - 60, 0.0)


class Shares:
    """Whose share a request uses, known from its credential without asking the database."""

    def __init__(self) -> None:
        self._shares: OrderedDict[str, Share] = OrderedDict()
        self._holders: OrderedDict[int, str] = OrderedDict()
        self._lock = threading.Lock()

    def holder(self, credential: int) -> str | None:
        return self._holders.get(credential)

    def learn(self, credential: int, holder: str | None) -> None:
        with self._lock:
            self._holders.pop(credential, None)
            if holder:
                self._holders[credential] = holder
            if len(self._holders) > REMEMBERED:
                self._holders.popitem(last=False)

    def of(self, holder: str | None, network: str) -> Share:
        """A rater's own, or else the one of all strangers at that address."""
        key = holder or network
        with self._lock:
            share = self._shares.pop(key, None) or Share(RATER if holder else ADDRESS)
            self._shares[key] = share
            if len(self._shares) > REMEMBERED:
                self._shares.popitem(last=False)
        return share

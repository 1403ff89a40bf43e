"""A guest that crashed or hung, and playing its episode again."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from worlds.errors import UserError

TRIES = 3
Result = TypeVar("Result")


class Crashed(UserError):
    """The guest is gone, with all that it started. Nothing of its episode may be used."""

    def __init__(self, cause: str, log: str = "") -> None:
        super().__init__(cause)
        self.log = log


@dataclass(frozen=True)
class Crash:
    """One failed try at an episode."""

    seed: int
    cause: str
    log: str  # the end of what the guest printed
    lost: bool  # it was the last try, so the seed has no episode


OnCrash = Callable[[Crash], object]


def with_retries(episode: Callable[[], Result], seed: int, on_crash: OnCrash | None) -> Result:
    """The result of the first try that does not crash. The last try's crash is raised."""
    tried = 0
    while True:
        tried += 1
        try:
            return episode()
        except Crashed as error:
            if on_crash:
                on_crash(Crash(seed, str(error), error.log, lost=tried == TRIES))
            if tried == TRIES:
                raise Crashed(f"All {TRIES} tries crashed. {error}", error.log) from error

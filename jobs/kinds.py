"""The kinds of work, by name, so that the web process can queue what it must not import."""

from dataclasses import dataclass
from typing import Any, Literal, get_args

Queue = Literal["rollout", "minerl", "train", "default"]
QUEUES: tuple[Queue, ...] = get_args(Queue)


@dataclass(frozen=True)
class Kind:
    function: str  # dotted path of `(attempt: Attempt) -> dict`, which returns the result
    title: str
    queue: Queue
    on_failure: str = ""  # dotted path of `(settings, cause) -> None`, run in the failure's commit
    watchable: bool = False  # it plays episodes, and shows them live to whoever asks


KINDS: dict[str, Kind] = {}


def register(
    name: str,
    function: str,
    *,
    title: str,
    queue: Queue = "default",
    on_failure: str = "",
    watchable: bool = False,
) -> None:
    """Make a kind of work known. Call it from the app's `ready()`."""
    KINDS[name] = Kind(function, title, queue, on_failure, watchable)


def queue_for(kind: str, settings: dict[str, Any]) -> Queue:
    """Work of any kind that needs MineRL goes to the workers that have it."""
    return "minerl" if settings.get("needs_minerl") else KINDS[kind].queue

"""The worker's side: it publishes its latest frame, and only while somebody is watching."""

import io
import threading
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from django.db import Error, connection

from jobs.attempts import Attempt
from trajectories.live.audience import WATCHED_FOR, watched_within
from trajectories.models import LiveView
from worlds.milestones import stage_names

if TYPE_CHECKING:
    import numpy as np

    from agent.spectating import Sight

LOOK_EVERY = 0.5  # seconds between looks for a viewer
FRAME_EVERY = 0.15


class Broadcast:
    """A spectator for a job's episodes. Its own thread does all that could keep play waiting."""

    def __init__(self, attempt: Attempt) -> None:
        self._view = LiveView.objects.filter(job=attempt.job.pk, job__token=attempt.token)
        self._stop, self._thread = threading.Event(), threading.Thread(target=self._serve)
        self._caption: dict[str, str] = {}
        self._followed: int | None = None  # one seed of those that are played side by side
        self._watched = False
        self._latest: tuple[dict[str, Any], np.ndarray] | None = None

    def __enter__(self) -> "Broadcast":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._thread.join()

    def announce(self, policy: str, conditions: str = "") -> None:
        """Who plays from here on. Whatever was being followed is over."""
        self._caption, self._followed = {"policy": policy, "conditions": conditions}, None

    def see(self, sight: "Sight") -> None:
        game = sight.game
        if self._followed not in (None, game.seed):
            return
        self._followed = None if game.ending else game.seed
        if self._watched and self._latest is None:
            state = self._caption | {
                "task": game.task.name,
                "seed": game.seed,
                "step": game.steps,
                "max_steps": game.task.max_steps,
                "option": sight.option and sight.option.option,
                "probabilities": sight.option.probabilities if sight.option else {},
                "milestones": [
                    {"name": name, "step": game.ledger.stages.get(name)}
                    for name in stage_names(game.task)
                ],
            }
            self._latest = state, sight.frame()

    def _serve(self) -> None:
        published = False
        while not self._stop.wait(FRAME_EVERY if self._watched else LOOK_EVERY):
            try:
                self._watched = self._view.filter(watched_within(WATCHED_FOR)).exists()
                if self._watched and self._latest:
                    state, frame = self._latest
                    published = True
                    self._view.update(state=state, frame=_jpeg(frame))
            except Error:  # the episode must outlast the database's absence
                connection.close()
            self._latest = None
        if published:
            with suppress(Error):
                self._view.delete()
        connection.close()


def _jpeg(frame: "np.ndarray") -> bytes:
    from PIL import Image

    jpeg = io.BytesIO()
    Image.fromarray(frame).save(jpeg, "JPEG", quality=75)
    return jpeg.getvalue()

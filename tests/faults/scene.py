"""A running product with raters at work, and the promises that must hold after any fault."""

import subprocess
import threading
from collections import Counter
from contextlib import contextmanager, suppress

import psutil
from django.db import close_old_connections, connection
from django.test import override_settings

from benchmarks import crowd
from benchmarks.servers import alive, call, running_arena
from jobs.models import ACTIVE, Job, State
from raters.models import Judgment
from raters.serving.answers import translate_side
from tests.fixtures import wait_for
from tests.fixtures.databases import using_database
from trajectories.models import Batch, Episode
from trajectories.video import ffmpeg_path

RATERS = 4
PATIENCE = 180  # seconds. It only ends a test that hangs.


class Scene:
    def __init__(self, stack, study, seeds):
        self.stack, self.study, self.seeds = stack, study, seeds
        self.raters = [
            crowd.ScriptedRater(stack.port, study, crowd.sign_in(study, f"rater-{number}"))
            for number in range(RATERS)
        ]
        self.pause = 1.0  # between a rater's answers
        self.failed_requests = 0
        self.served = {}  # each episode's video, as it came the moment it was offered
        self.seen = set()  # every process that the product has had
        self._headers = {"Authorization": f"Bearer {stack.token}"}
        self._checked_to = Episode.objects.latest("pk").pk

    def launch(self, episodes):
        seeds = ",".join(map(str, self.seeds[:episodes]))
        order = {"task": "FindCave", "policies": ["teacher"], "seeds": seeds}
        return Batch.objects.get(pk=self.stack.api("batches/", order)["id"])

    def filming(self):
        """Wait until the rollout worker is in the middle of a video."""
        wait_for(lambda: self.stack.family("libx264"), PATIENCE)

    def kill(self, *words):
        """Outright, the processes with these among their arguments."""
        self.seen.update(self.stack.family())
        for process in wait_for(lambda: self.stack.family(*words), PATIENCE):
            with suppress(psutil.NoSuchProcess):
                process.kill()

    @property
    def acknowledged(self):
        return sum(len(rater.acknowledged) for rater in self.raters)

    def await_answers(self, count=RATERS):
        wanted = self.acknowledged + count
        wait_for(lambda: self.acknowledged >= wanted, PATIENCE)

    @contextmanager
    def at_work(self):
        """Raters answer and videos are fetched throughout. Afterwards, all must be whole."""
        stop, self.failed_requests = threading.Event(), 0
        tasks = [(self._rate, rater) for rater in self.raters] + [(self._watch,)]
        threads = [threading.Thread(target=task, args=(stop, *more)) for task, *more in tasks]
        for thread in threads:
            thread.start()
        try:
            self.await_answers()
            yield
            close_old_connections()
            wait_for(lambda: not Job.objects.filter(state__in=ACTIVE).exists(), PATIENCE)
            self.await_answers()
        except BaseException:
            print(self.stack.log[-6000:])
            raise
        finally:
            stop.set()
            for thread in threads:
                thread.join()
        self._check_judgments()
        self._check_batches()
        self._check_videos()
        self._check_processes()

    def _rate(self, stop, rater):
        while not stop.wait(self.pause):
            try:
                rater.answer()
            except crowd.FAILURES:
                self.failed_requests += 1

    def _watch(self, stop):
        while not stop.wait(0.5):
            with suppress(*crowd.FAILURES, psutil.NoSuchProcess):
                self.seen.update(self.stack.family())
                for episode in self.stack.api("episodes/?page_size=8")["results"]:
                    new = episode["id"] > self._checked_to and episode["id"] not in self.served
                    if new and episode["video"]:
                        self.served[episode["id"]] = self._video(episode["id"])

    def _video(self, pk):
        return call(self.stack.port, f"/api/episodes/{pk}/video/", self._headers)

    def _check_judgments(self):
        """Each one that was acknowledged is there once, with the answer that was given."""
        fields = ("assignment__token", "verdict", "swapped")
        rows = Judgment.objects.filter(study=self.study).values_list(*fields)
        kept = Counter((token, translate_side(verdict, side)) for token, verdict, side in rows)
        given = {answer for rater in self.raters for answer in rater.given.items()}
        acknowledged = {(t, each.given[t]) for each in self.raters for t in each.acknowledged}
        assert acknowledged <= set(kept) <= given and set(kept.values()) == {1}
        self.study.refresh_from_db()
        assert self.study.answered == len(kept)

    def _check_batches(self):
        for batch in Batch.objects.filter(jobs__state=State.DONE).distinct():
            assert not list(batch.jobs.exclude(state=State.DONE).values_list("state", "error"))
            assert sorted(batch.episodes.values_list("seed", flat=True)) == sorted(batch.seeds)
            assert not batch.episodes.filter(video="").exists()

    def _check_videos(self):
        """Each decodes to its last frame, and is what was served while the fault was on."""
        for episode in Episode.objects.filter(pk__gt=self._checked_to).exclude(video=""):
            video = self._video(episode.pk)
            assert self.served.setdefault(episode.pk, video) == video
            assert frames_in(video) == episode.steps
            self._checked_to = max(self._checked_to, episode.pk)

    def _check_processes(self):
        """Nothing has outlived its parent, and each service runs once."""
        stack = self.stack
        wait_for(lambda: set(alive(self.seen)) <= set(stack.family()), 30)
        wait_for(lambda: not stack.family("libx264"), 30)
        wait_for(lambda: len(stack.family("worker")) == 3, 30)
        assert len(stack.family("beat")) == 1


def frames_in(video):
    decode = [ffmpeg_path(), "-xerror", "-v", "error", "-i", "-", "-f", "framecrc", "-"]
    done = subprocess.run(decode, input=video, capture_output=True, check=True)
    return sum(not line.startswith(b"#") for line in done.stdout.splitlines())


@contextmanager
def open_scene(home, seeds, scratch, **variables):
    """`serve`, with this process's ORM pointed at it. Leaving checks that no process is left."""
    variables |= {"ARENA_WEB_PROCESSES": "2", "TMPDIR": str(scratch)}
    with (
        running_arena(home, "serve", "--workers=1", **variables) as stack,
        using_database(stack.database_url),
        override_settings(MEDIA_ROOT=home / "files", SECRET_KEY=(home / "secret-key").read_text()),
    ):
        scene = Scene(stack, crowd.make_study(8, 30, 10, filmed_seed=seeds[0]), seeds)
        yield scene
        connection.close()
    wait_for(lambda: not alive(scene.seen), 30)

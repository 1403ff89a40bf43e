import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from jobs import leftovers
from jobs.attempts import Superseded, claim, execute
from jobs.models import Job, Run, ago
from jobs.queueing import cancel, start_run
from jobs.recovery import take_back_lapsed
from worlds.errors import UserError

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def left(settings, tmp_path):
    """Every file that runs have left, in storage or locally."""
    settings.ARENA_HOME, settings.MEDIA_ROOT = tmp_path, tmp_path / "files"
    return lambda: [path for path in tmp_path.rglob("*") if path.is_file()]


def save(attempt, text):
    with attempt.new_snapshot() as path:
        path.write_text(text)


def counting(stop_at=None, error=KeyboardInterrupt):
    def count(attempt):
        latest = attempt.latest_snapshot()
        first = int(latest.read_text()) if latest else 0
        frames = attempt.folder / "frames"
        found = frames.exists()
        frames.touch()
        for step in range(first, 6):
            attempt.log(step, loss=step)
            if step == stop_at:
                raise error
            save(attempt, str(step + 1))
        return {"first": first, "found": found}

    return count


def again(monkeypatch, function, **options):
    monkeypatch.setattr("tests.jobs.conftest.current", function)
    return start_run("trial", {}, queue=False, resume=True, **options)


def kill(run):
    Job.objects.filter(pk=run.pk).update(heartbeat_at=ago(2))


def test_an_interrupted_run_goes_on_from_its_snapshot_and_leaves_nothing(queued, monkeypatch, left):
    run = queued(counting(stop_at=3))
    with pytest.raises(KeyboardInterrupt):
        execute(run.pk)
    resumed = again(monkeypatch, counting())
    assert (resumed.pk, resumed.result) == (run.pk, {"first": 3, "found": True})
    assert resumed.curves() == {"loss": [(step, step) for step in range(6)]}
    assert left() == []


def test_a_failed_run_keeps_its_snapshot_and_frees_its_folder(queued, monkeypatch):
    execute(queued(counting(stop_at=2, error=ValueError)).pk)
    assert again(monkeypatch, counting()).result == {"first": 2, "found": False}


def test_a_killed_run_is_taken_over_and_another_seed_is_not(queued, monkeypatch):
    run = queued()
    save(claim(run.pk), "4")
    kill(run)
    assert again(monkeypatch, counting(), seed=1).result["first"] == 0
    assert again(monkeypatch, counting()).result["first"] == 4


def test_a_run_is_taken_over_once_the_heartbeat_that_the_database_wrote_falls_silent(
    queued, monkeypatch, settings
):
    settings.JOB_LEASE_SECONDS = 0.3
    save(claim(queued().pk), "4")
    assert again(monkeypatch, counting()).result["first"] == 4


def test_a_live_run_is_not_taken_over(queued, monkeypatch):
    attempt = claim(queued().pk)
    beat = Job.objects.filter(pk=attempt.job.pk).update
    monkeypatch.setattr("jobs.resuming.time.sleep", lambda _: beat(heartbeat_at=ago(-0.1)))
    with pytest.raises(UserError, match="is doing the same thing"):
        again(monkeypatch, counting())
    attempt.finish({})


def test_a_stalled_attempt_touches_neither_snapshot_nor_folder_of_the_next(queued):
    run = queued()
    stalled = claim(run.pk)
    save(stalled, "1")
    kill(run)
    take_back_lapsed(Job.objects.all())
    successor = claim(run.pk)
    with pytest.raises(Superseded):
        save(stalled, "stale")
    assert successor.latest_snapshot().read_text() == "1"
    assert not stalled.folder.exists()


def test_tidying_removes_what_was_never_recorded_and_what_was_cancelled(queued, left):
    run = queued()
    attempt = claim(run.pk)
    save(attempt, "1")
    default_storage.save(f"snapshots/{run.pk}-of-a-killed-attempt", ContentFile(b"half"))
    leftovers.tidy_snapshots()
    assert [path.read_text() for path in left()] == ["1"]
    (attempt.folder / "frames").touch()
    cancel(Job.objects.all())
    leftovers.tidy_snapshots()
    leftovers.tidy_folders()
    assert left() == []


def test_a_run_inside_a_killed_one_waits_to_be_resumed_by_it(queued):
    def outer(attempt):
        if attempt.settings.get("inner"):
            raise SystemExit
        start_run("trial", {"inner": True}, queue=False)

    with pytest.raises(SystemExit):
        execute(queued(outer).pk)
    Job.objects.update(heartbeat_at=ago(2))
    take_back_lapsed(Job.objects.all())
    assert [run.state for run in Run.objects.order_by("pk")] == ["queued", "cancelled"]
    assert leftovers.unfinished().count() == 2

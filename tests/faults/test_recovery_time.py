"""With the default lease, which the other fault tests shorten."""

import pytest
from django.utils import timezone

from tests.faults.scene import open_scene

pytestmark = pytest.mark.slow


def test_a_rollout_whose_worker_is_killed_runs_again_within_a_minute(
    services, tmp_path, short_seeds, django_db_blocker
):
    with (
        django_db_blocker.unblock(),
        open_scene(tmp_path, short_seeds, tmp_path, **services) as scene,
    ):
        with scene.at_work():
            batch = scene.launch(1)
            scene.filming()
            scene.kill("worker", "rollout,minerl")
            killed_at = timezone.now()
        waited = (batch.jobs.get(attempts=2).started_at - killed_at).total_seconds()
        print(f"It ran again after {waited:.0f} s.")
        assert waited < 60 and batch.episodes.count() == 1
        scene.stack.process.kill()  # and still no process may be left

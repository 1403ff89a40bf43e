import time
from datetime import timedelta
from unittest.mock import Mock

import pytest
from django.utils import timezone
from playwright.sync_api import expect
from rest_framework.test import APIClient

from agent.spectating import Sight
from arena.models import Role, Token
from jobs.attempts import claim
from jobs.models import Job
from jobs.queueing import cancel, create_jobs, start_run
from tests.fixtures.stacks import sign_in
from training.evaluation.orders import evaluation_settings
from trajectories.live import broadcast
from trajectories.models import LiveView
from trajectories.rollouts import launch_batch
from worlds.playthrough import OptionSpan
from worlds.tasks import TASKS
from worlds.voxel.game import Game
from worlds.voxel.looks import STANDARD


def test_frames_are_drawn_only_while_somebody_watches(transactional_db, api, monkeypatch):
    for pause in ("LOOK_EVERY", "FRAME_EVERY"):
        monkeypatch.setattr(broadcast, pause, 0.005)
    [job] = create_jobs("rollout", [{}])
    games = [Game(TASKS["Treechop"], seed) for seed in (1, 2)]
    frame = Mock(side_effect=Sight(games[0], None, STANDARD).frame)
    sights = [Mock(game=game, option=OptionSpan(0, "chop"), frame=frame) for game in games]

    def drawn():
        frame.reset_mock()
        for sight in sights * 10:
            on_air.see(sight)
            time.sleep(0.005)
        return frame.call_count

    with broadcast.Broadcast(claim(job.pk)) as on_air:
        on_air.announce("somebody")
        assert not drawn() and not LiveView.objects.exists()
        assert [row["id"] for row in api.get("/api/live/").json()["results"]] == [job.pk]
        for _ in range(200):
            if now := api.get(f"/api/live/{job.pk}/").json()["now"]:
                break
            drawn()
        assert (now["policy"], now["seed"], now["option"]) == ("somebody", 1, "chop")
        assert now["milestones"][-1] == {"name": "64 logs", "step": None}
        assert now["frame"].startswith("data:image/jpeg;base64,/9j/")

        LiveView.objects.update(watched_at=timezone.now() - timedelta(minutes=1))
        assert not all(drawn() for _ in range(200))
    assert not LiveView.objects.exists()


def test_a_readers_token_cannot_make_a_worker_publish(operator):
    [job] = create_jobs("rollout", [{}])
    secret = Token(user=operator, name="reader", role=Role.READER).issue()
    reader = APIClient(headers={"Authorization": f"Bearer {secret}"})
    assert reader.get(f"/api/live/{job.pk}/").status_code == 403
    assert not LiveView.objects.exists()


@pytest.mark.slow
def test_an_operator_watches_a_worker_play_and_audits_what_it_played(page, cluster, inside):
    sign_in(page, cluster)
    page.set_default_timeout(120_000)
    with inside(cluster):
        run = start_run("evaluate", evaluation_settings("Treechop", "teacher", "1-5000"))
    page.goto(cluster.url + run.get_absolute_url())
    page.get_by_role("link", name="Watch live").click()
    expect(page.locator("#milestones .reached").first).to_contain_text("log", timeout=120_000)
    expect(page.locator("h1")).to_have_text("teacher on Treechop live")
    expect(page.locator("#frame")).to_have_js_property("naturalWidth", 640)
    with inside(cluster):
        cancel(Job.objects.filter(pk=run.pk))
        batch = launch_batch("FindCave", ["starter"], [800002])
    expect(page.locator("#state")).to_have_text("cancelled", timeout=120_000)

    with inside(cluster):
        page.goto(f"{cluster.url}/episodes/live/{batch.jobs.get().pk}/")
    page.get_by_role("link", name="Open the finished episode").click()
    page.get_by_role("button", name="Audit this decision").click()
    expect(page.locator("#audit img").first).to_have_js_property(
        "naturalWidth", 640, timeout=120_000
    )
    expect(page.locator("#audit h2")).to_contain_text("The decision at step 0")

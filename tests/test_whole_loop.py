"""An operator and a rater go round the loop in Chromium, on PostgreSQL and Redis with workers."""

import json

from playwright.sync_api import expect

from tests.fixtures import wait_for
from tests.fixtures.stacks import sign_in

SLOW = 180_000  # milliseconds that a worker may take
JUDGMENTS = 10
PLAYING = "videos => videos.filter(video => video.currentTime > 0).length == 2"


def test_launch_rate_train_tune_and_export(page, cluster, short_seeds, tiny_checkpoint):
    def press(button):
        page.get_by_role("button", name=button, exact=True).first.click()

    sign_in(page, cluster)
    page.goto(f"{cluster.url}/policies/new/")
    page.get_by_label("Name").fill("novice")
    page.get_by_label("Checkpoint").set_input_files(tiny_checkpoint)
    page.locator("main button.primary").click()

    page.goto(f"{cluster.url}/batches/new/")
    page.get_by_label("starter").uncheck()
    page.get_by_label("novice").check()
    page.get_by_label("Seeds").fill(",".join(map(str, short_seeds[:2])))
    press("Launch")
    expect(page.locator("h1 .badge")).to_have_text("done", timeout=SLOW)

    page.goto(f"{cluster.url}/studies/new/")
    page.get_by_label("Name").fill("whole loop")
    for policy in ("teacher", "novice"):
        page.get_by_label(policy, exact=True).check()
    page.locator("[name=clip_seconds]").fill("1")
    press("Create and launch")
    page.get_by_role("link", name="Rate", exact=True).click()
    right = page.get_by_role("button", name="Right is better")
    for answered in range(JUDGMENTS):
        expect(page.locator("#count")).to_contain_text(f"{answered} of")
        wait_for(lambda: page.locator(".picture video").evaluate_all(PLAYING))
        expect(right).to_be_enabled()
        with page.expect_response("**/turn/"):
            page.keyboard.press("ArrowLeft") if answered % 2 else right.click()

    page.goto(f"{cluster.url}/rewards/")
    press("Train a reward model")
    page.get_by_role("link", name="Tune a planner with it").click(timeout=SLOW)
    page.get_by_label("Parent policy").select_option("novice")
    page.get_by_label("Name of the new policy").fill("pupil")
    page.get_by_label("Steps").fill("30")
    press("Start tuning")
    page.get_by_role("link", name="Open pupil").click(timeout=SLOW)
    expect(page.get_by_role("link", name="novice").first).to_be_visible()

    page.goto(f"{cluster.url}/leaderboard/export/?study=whole loop")
    with page.expect_download() as download:
        press("Export")
    rows = [json.loads(line) for line in download.value.path().read_text().splitlines()]
    assert len(rows) == JUDGMENTS
    assert all({row["left"], row["right"]} == {"teacher", "novice"} for row in rows)

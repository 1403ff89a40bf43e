import pytest
from playwright.sync_api import expect

from jobs.models import Job, State
from tests.arena.routes import readable
from worlds.tasks import TASKS


@pytest.fixture
def signed_in(live_server, console, page):
    session = console.cookies["sessionid"].value
    page.context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])
    return page


def test_official_seeds_are_one_click_and_progress_moves_by_itself(signed_in, live_server):
    signed_in.goto(f"{live_server}/batches/new/?policies=teacher")
    signed_in.get_by_role("button", name="official seeds").click()
    official = ",".join(map(str, TASKS["FindCave"].official_seeds))
    expect(signed_in.get_by_label("Seeds")).to_have_value(official)
    signed_in.get_by_role("button", name="Launch").click()
    expect(signed_in.get_by_text("No worker serves the rollout queue")).to_be_visible()
    Job.objects.update(state=State.FAILED, error="The disk is full.")
    expect(signed_in.get_by_text("The disk is full.")).to_be_visible(timeout=60_000)


def test_the_api_reference_is_drawn_from_our_own_files(page, live_server):
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto(f"{live_server}/api/docs/")
    expect(page.get_by_text("/api/batches/", exact=True).first).to_be_visible(timeout=60_000)
    assert all(url.startswith((live_server.url, "data:")) for url in fetched)


def test_every_link_of_the_navigation_is_in_view(signed_in, live_server):
    signed_in.goto(f"{live_server}/training/clone/")
    expect(signed_in.locator(".masthead [aria-current]")).to_have_text(["Train", "Clone"])
    for width in (360, 900, 1200):
        signed_in.set_viewport_size({"width": width, "height": 740})
        rights = "links => links.map(link => link.getBoundingClientRect().right)"
        assert max(signed_in.locator(".masthead nav a").evaluate_all(rights)) <= width


def test_no_page_is_wider_than_a_phone(signed_in, live_server, console, ids):
    signed_in.set_viewport_size({"width": 360, "height": 740})
    wide = []
    for address in readable(ids):
        if not address.startswith("/api/") and "html" in console.get(address)["Content-Type"]:
            signed_in.goto(f"{live_server}{address}")
            if signed_in.evaluate("document.documentElement.scrollWidth") > 360:
                wide.append(address)
    assert not wide

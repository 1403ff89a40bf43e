"""The rating page in Chromium."""

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from django.contrib.sessions.models import Session
from django.core.files.storage import default_storage
from playwright.sync_api import expect

from raters import curating, enrolling
from raters.models import Assignment, Judgment
from tests.fixtures.studies import FILM_FRAMES, make_study

expect.set_options(timeout=30_000)

# The frame that each video is on, the shorter first, once neither is seeking or loading.
FRAMES = """() => {
  const videos = [...document.querySelectorAll(".picture video")];
  const busy = (video) => video.seeking || video.readyState < 2;
  if (videos.length < 2 || videos.some(busy)) return null;
  return videos.sort((a, b) => a.duration - b.duration).map((video) => video.currentTime * 20);
}"""
PLAYING = "[...document.querySelectorAll('.picture video')].every((video) => !video.paused)"


def assert_rests_on(desk, *frames):
    """Paused, with each video on its frame, as soon as the seeks under way have ended."""
    resting = f"!toggle.matches('.playing') && ({FRAMES})()?.map(Math.floor)"
    desk.until(lambda: desk.page.evaluate(resting) == list(frames))


def press(desk, *keys):
    for key in keys:
        desk.page.keyboard.press(key)


def assert_in_step_when_playing(desk):
    shorter, longer = desk.until(lambda: desk.page.evaluate(f"{PLAYING} && ({FRAMES})()"))
    assert abs(shorter - longer) <= 1


def assert_accessible(page):
    page.evaluate(AXE_SCRIPT)
    violations = page.evaluate("axe.run().then((result) => result.violations)")
    assert not [(one["id"], [node["html"] for node in one["nodes"]]) for one in violations]


def side_chosen(judgment):
    return "left" if (judgment.verdict == "a") != judgment.swapped else "right"


def test_keys_answer_the_next_pair_is_loaded_already_and_undo_revises(desk):
    page, requested = desk.page, []
    page.on("request", lambda request: requested.append(request.url))
    desk.open(seeds=3).ready()
    desk.until(lambda: len({url for url in requested if "/video/" in url}) == 4)
    press(desk, "ArrowLeft")
    [first] = desk.stored(1)
    assert side_chosen(first) == "left"

    press(desk, "u")
    desk.answer("ArrowRight")
    [revised] = desk.stored(1)
    assert (side_chosen(revised), revised.revision) == ("right", 2)
    desk.answer("b")
    desk.answer("c")
    assert [judgment.verdict for judgment in desk.stored(3)][1:] == ["both_bad", "unsure"]
    expect(page.locator("#count")).to_have_text("3 of about 3 rated")
    page.get_by_role("link", name="Get your code").click()
    expect(page.locator("#code")).to_have_text(desk.study.completion_code)


def test_the_players_stay_within_a_frame_after_a_seek_and_a_speed_change(desk):
    page = desk.open().page
    desk.ready()
    press(desk, ",")
    page.locator("#scrubber").fill("30")
    page.evaluate("document.activeElement.blur()")
    assert_rests_on(desk, 30, 30)
    press(desk, ".", ".", ",")
    assert_rests_on(desk, 31, 31)
    press(desk, "l")
    assert_rests_on(desk, FILM_FRAMES[0] - 1, 91)  # the shorter holds its last frame
    expect(page.get_by_text("Ended at 0:04")).to_be_visible()

    press(desk, "s", "r")
    assert_in_step_when_playing(desk)
    press(desk, "f", "r")
    assert_in_step_when_playing(desk)

    press(desk, "f", "f", "f", "f", "e", "1")  # one more than there are speeds
    expect(page.locator("#speed")).to_have_text("8×")  # noqa: RUF001
    assert_rests_on(desk, *(length - 1 for length in FILM_FRAMES))
    left, right = (picture.bounding_box()["width"] for picture in page.locator(".picture").all())
    assert left > 2 * right


def test_when_one_video_stalls_the_other_waits_for_it(desk):
    film, held, flowing = default_storage.open(desk.films[1]).read(), [], []

    def first_fifth_only(route):
        response = route.fetch()
        if flowing or not response.headers["content-range"].endswith(f"/{len(film)}"):
            route.fulfill(response=response)
        elif route.request.headers["range"] != "bytes=0-":
            held.append(route)
        else:
            part = film[: len(film) // 5]
            span = {
                "content-range": f"bytes 0-{len(part) - 1}/{len(film)}",
                "accept-ranges": "bytes",
            }
            route.fulfill(status=206, headers=span, content_type="video/mp4", body=part)

    desk.page.route("**/video/**", first_fifth_only)
    page = desk.open(seeds=1).page
    desk.ready()
    when_stalled = """document.querySelector(".buffering") && Number(scrubber.value) > 10 &&
      [...document.querySelectorAll(".picture video")].map((v) => [v.paused, v.currentTime])"""
    (left_paused, left), (right_paused, right) = desk.until(lambda: page.evaluate(when_stalled))
    assert left_paused and right_paused and abs(left - right) <= 1 / 20 and left < 2
    flowing.append(True)
    for route in held:
        route.continue_()
    assert_in_step_when_playing(desk)


def test_a_clip_plays_only_its_own_span(desk):
    desk.open(seeds=1, clip_seconds=1).ready()
    pair = Assignment.objects.order_by("pk").first().pair
    assert_rests_on(desk, pair.stop_a - 1, pair.stop_b - 1)
    press(desk, "j")
    assert_rests_on(desk, pair.start_a, pair.start_b)


def test_an_answer_survives_going_offline_a_reload_and_an_expired_login(desk):
    page = desk.open(seeds=5).page
    desk.ready()
    page.context.set_offline(True)
    press(desk, "t")
    expect(page.locator("#offline")).to_be_visible()
    page.route("**/turn/", lambda route: route.abort())
    page.context.set_offline(False)
    page.reload()
    expect(page.locator("#offline")).to_be_visible()
    assert not Judgment.objects.exists()
    page.unroute("**/turn/")
    desk.stored(1)

    desk.ready()
    Session.objects.all().delete()
    desk.sitter.user.set_password("again")
    desk.sitter.user.save()
    press(desk, "b")
    page.get_by_role("link", name="sign in again").click()
    page.get_by_label("Username").fill(desk.sitter.user.username)
    page.get_by_label("Password").fill("again")
    assert Judgment.objects.count() == 1
    press(desk, "Enter")
    assert [judgment.verdict for judgment in desk.stored(2)] == ["tie", "both_bad"]


def test_an_answer_whose_receipt_was_lost_is_stored_once(desk):
    desk.open().ready()

    def lose_the_reply(route):
        route.fetch()
        route.abort()

    desk.page.route("**/turn/", lose_the_reply, times=1)
    press(desk, "t")
    assert desk.stored(1)[0].revision == 1


def test_a_video_that_does_not_load_can_only_be_reported(desk):
    desk.films = (desk.films[0], "videos/gone.mp4")
    page = desk.open(seeds=1).page
    expect(page.get_by_text("A video did not load")).to_be_visible()
    press(desk, "ArrowLeft")
    page.get_by_role("button", name="Broken video").click()
    expect(page.get_by_text("That was your last pair")).to_be_visible()
    assert Assignment.objects.get().state == "broken" and not Judgment.objects.exists()


def test_an_invited_rater_goes_from_consent_to_code_on_a_phone_and_every_page_passes_axe(desk):
    settings = {"ask_rubric": True, "ask_moments": True, "reasons": "required", "reason_length": 5}
    study = make_study(3, desk.films, FILM_FRAMES, quota=1, min_watch_seconds=1, **settings)
    practice = study.pairs.first()
    curating.set_role(practice, "practice", "tie", "Both are grey.")
    curating.add_example(study, practice.episode_a, True, "Steady.")
    page = desk.page
    page.set_viewport_size({"width": 360, "height": 720})

    def check():
        assert_accessible(page)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    def button(name):
        return page.get_by_role("button", name=name)

    page.goto(f"{desk.url}/join/{enrolling.invite(study).token}/?PROLIFIC_PID=5f8a")
    check()
    button("I agree").click()
    expect(page.get_by_text("Video plays in this browser.")).to_be_visible()
    check()
    button("Start rating").click()
    button("Left is better").click()
    button("Save and go on").click()
    expect(page.get_by_text("Your reason needs 5 more characters.")).to_be_visible()
    page.get_by_label("Why?").fill("A guess")
    button("Save and go on").click()
    expect(page.get_by_text("we would answer “Equally good”. Both are grey.")).to_be_visible()
    check()
    button("Next pair").click()

    page.emulate_media(color_scheme="dark")
    button("Right is better").click()
    button("Good moment, right").click()
    page.get_by_role("radiogroup", name="The left player").get_by_label("No").check()
    page.get_by_label("Why?").press_sequentially("Better at it")  # none of it is taken for a key
    check()
    press(desk, "Control+Enter")
    judgment = desk.stored(2)[1]
    left, right = ("b", "a") if judgment.swapped else ("a", "b")
    assert (judgment.verdict, judgment.reason) == (right, "Better at it")
    assert judgment.rubric == {left: {"entered_cave": False}, right: {}, "better": {}}
    assert [(moment["clip"], moment["good"]) for moment in judgment.moments] == [(right, True)]
    page.get_by_role("link", name="Get your code").click()
    expect(page.get_by_role("link", name="Return to Prolific")).to_be_visible()
    check()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_desktop_page_and_its_help_pass_axe(desk, scheme):
    desk.page.emulate_media(color_scheme=scheme)
    desk.open().ready()
    assert_accessible(desk.page)
    press(desk, "?")
    expect(desk.page.get_by_role("dialog")).to_be_visible()
    assert_accessible(desk.page)

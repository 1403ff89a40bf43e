from playwright.sync_api import expect

from tests.fixtures.stacks import sign_in


def test_everything_follows_the_playhead_of_a_video_made_on_demand(
    page, embedded, inside, make_episode
):
    with inside(embedded):
        address = make_episode().get_absolute_url()
    sign_in(page, embedded)
    page.goto(embedded.url + address)
    page.get_by_role("button", name="Make the video").click()
    video, held = page.locator("video"), page.locator("kbd.held")
    expect(video).to_have_js_property("readyState", 4, timeout=90_000)
    expect(held).to_have_text(["forward"])
    expect(page.locator("#probabilities .chosen")).to_have_text("explore90%")

    video.evaluate("video => { video.currentTime = 1.01 }")
    expect(held).to_have_text(["jump"])
    expect(page.locator("#probabilities .chosen")).to_have_text("go deeper75%")
    expect(page.locator(".lane.series").last).to_have_text("<b>reward</b>20.0")

    page.keyboard.press(",")
    expect(held).to_have_text(["forward"])
    expect(video).to_have_js_property("currentTime", 19.5 / 20)

    expect(page.locator(".lane.blocked path")).to_have_attribute("d", "M4 0v1H6v-1zM12 0v1H13v-1z")
    for step in ("4", "12"):
        page.get_by_role("button", name="Go to the next").click()
        expect(page.locator("#position")).to_have_value(step)
        expect(page.locator("kbd.blocked")).to_have_text("attack")

    page.locator(".lane.options rect").last.click()
    expect(page.locator("#option")).to_have_text("go deeper")
    assert video.evaluate("video => video.currentTime") > 1

    video.evaluate("video => video.play()")
    expect(page.locator("#ending.reached")).to_have_text("Ends here: time ran out.")

    page.goto(f"{embedded.url}{address}?step=25")
    expect(video).to_have_js_property("readyState", 4, timeout=90_000)
    expect(page.locator("#position")).to_have_value("25")

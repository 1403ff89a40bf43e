"""In Chromium: from an answer's key to both videos of the next pair playing."""

import shutil
import statistics
import sys

from playwright.sync_api import sync_playwright

from benchmarks import crowd
from benchmarks.measuring import report, scratch_arena

ANSWERS = 40
WATCHING_MS = 1_000  # far less than a rater takes, so the next pair has little time to load
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]
# Until each new video has put on screen a frame after its first.
ANSWER_AND_TIME = """async () => {
  const start = performance.now();
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "t", bubbles: true }));
  const moved = (video) => new Promise(function look(done) {
    video.requestVideoFrameCallback((_, frame) => (frame.mediaTime > 0 ? done() : look(done)));
  });
  await Promise.all([...document.querySelectorAll(".picture video")].map(moved));
  return performance.now() - start;
}"""


def main() -> bool:
    with scratch_arena():
        study = crowd.make_study(policies=2, seeds=ANSWERS + 2, opinions=1)
        session = crowd.sign_in(study, "rater")
        with crowd.web_server() as (port, _), sync_playwright() as playwright:
            url = f"http://127.0.0.1:{port}"
            browser = playwright.chromium.launch(
                executable_path=shutil.which("chromium"), args=FLAGS
            )
            page = browser.new_page()
            page.context.add_cookies([{"name": "sessionid", "value": session, "url": url}])
            page.goto(f"{url}/rate/")
            waits = []
            for _ in range(ANSWERS):
                page.wait_for_selector("[data-choice=tie][aria-disabled=false]")
                page.wait_for_timeout(WATCHING_MS)
                waits.append(page.evaluate(ANSWER_AND_TIME))
    report("Answer to playing: median ms", statistics.median(waits))
    return report("Answer to playing: p95 ms", statistics.quantiles(waits, n=20)[-1], at_most=200)


if __name__ == "__main__":
    sys.exit(not main())

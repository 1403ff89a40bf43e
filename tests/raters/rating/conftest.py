import pytest

from raters.models import Judgment
from tests.fixtures import wait_for
from tests.fixtures.studies import FILM_FRAMES, Sitter, make_study


class Desk:
    """The rating page in Chromium, for a new account holder."""

    def __init__(self, page, url, films):
        self.page, self.url, self.films = page, url, films

    def open(self, **settings):
        self.study = make_study(videos=self.films, steps=FILM_FRAMES, **settings)
        self.sitter = Sitter(self.study)
        self.sign_in(self.sitter.client)
        self.page.goto(f"{self.url}/rate/")
        return self

    def sign_in(self, client):
        session = {"name": "sessionid", "value": client.cookies["sessionid"].value}
        self.page.context.add_cookies([session | {"url": self.url}])

    def ready(self):
        self.page.wait_for_selector("#work [data-choice=left][aria-disabled=false]")

    def answer(self, key):
        self.ready()
        self.page.keyboard.press(key)

    def until(self, condition):
        """Playwright hears of requests and pages only while it is being called."""
        return wait_for(lambda: self.page.wait_for_timeout(10) or condition())

    def stored(self, count):
        self.until(lambda: Judgment.objects.count() >= count)
        self.until(lambda: "answer:" not in self.page.evaluate("Object.keys(localStorage).join()"))
        assert Judgment.objects.count() == count
        return list(Judgment.objects.order_by("pk"))


@pytest.fixture
def desk(live_server, transactional_db, page, films):
    yield Desk(page, live_server.url, films)
    page.goto("about:blank")  # so that it asks for nothing while the database is emptied

import re

from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from raters.models import Rater
from raters.studies import create_study
from tests.fixtures.judgment_files import panel_rows


def show(console, **query):
    return console.get(reverse("standings:leaderboard"), query)


def test_page_draws_an_interval_for_each_policy_and_a_win_matrix(imported, console):
    imported(panel_rows())
    html = show(console, study="table").text
    bars = re.findall(r'class="interval" x1="([\d.]+)%" x2="([\d.]+)%"', html)
    lows, highs = ([float(bar[end]) for bar in bars] for end in (0, 1))
    assert len(bars) == 3 and lows == sorted(lows, reverse=True)
    assert all(0 < low < high < 100 for low, high in zip(lows, highs, strict=True))
    assert html.count('class="ahead-') == html.count('class="behind-') == 3


def test_empty_page_says_what_to_do(console):
    assert "Start a study" in show(console).text


def test_too_many_policies_leave_the_filters_to_choose_fewer(imported, console, monkeypatch):
    imported(panel_rows(6))
    monkeypatch.setattr("raters.standings.MAX_CONTESTANTS", 2)
    html = show(console).text
    assert "Choose a study or a task" in html and '<option value="table"' in html


def test_a_policys_name_stays_text(imported, console):
    imported(["<script>x</script>,b,left"])
    html = show(console).text
    assert "<script>x" not in html and "&lt;script&gt;x" in html


def test_rater_of_an_open_study_cannot_see_it(imported, django_user_model):
    imported(panel_rows())
    user = django_user_model.objects.create_user("rater")
    study = create_study("open", "FindCave", ["teacher", "random"])
    study.enrolments.create(rater=Rater.objects.create(user=user))
    rater = Client()
    rater.force_login(user)
    assert show(rater, study="open").status_code == 403
    assert rater.get(reverse("api:leaderboard")).status_code == 403


def test_query_count_does_not_grow_with_the_study(imported, console):
    def queries(study):
        with CaptureQueriesContext(connection) as captured:
            assert show(console, study=study).status_code == 200
        return len(captured)

    imported(["a,b,left"], study="small")
    imported([f"p{i},p{i + 1},left" for i in range(40)], study="large")
    assert queries("small") == queries("large")


def test_api_gives_the_commands_board(imported, api, command):
    imported(panel_rows())
    board = api.get(reverse("api:leaderboard"), {"study": "table", "plain": True}).json()
    assert board["standings"] == command("leaderboard", "--plain")["standings"]
    refused = api.get(reverse("api:leaderboard"), {"study": "other"})
    assert refused.status_code == 400 and "no study 'other'" in refused.json()["detail"]

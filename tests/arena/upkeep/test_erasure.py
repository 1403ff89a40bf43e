import hashlib

import pytest
from django.contrib.admin.models import ADDITION, LogEntry
from django.contrib.auth.models import User
from django.core.management import CommandError
from django.test import Client

from benchmarks.made_up import fill
from raters import enrolling, quality
from raters.exchange.exporting import Export, start_export
from raters.models import Judgment, Rater
from raters.studies import create_study
from tests.arena.upkeep.conftest import everything
from tests.fixtures.studies import Sitter, make_study
from training.rounds import report
from training.rounds.models import Improvement

PROLIFIC = {"PROLIFIC_PID": "pid-quixote", "STUDY_ID": "sid-quixote", "SESSION_ID": "ses-quixote"}


@pytest.fixture
def study(db, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"
    return make_study(reasons="optional", opinions=2)


def guest(study):
    client = Client()
    client.post(f"/join/{enrolling.invite(study).token}/", query_params=PROLIFIC)
    study.enrolments.update(briefed=True)
    return Sitter(study, client)


def test_nothing_that_names_a_rater_is_left_and_their_verdicts_still_count(
    study, command, operator, django_capture_on_commit_callbacks
):
    other = Sitter(study)
    other.answer("b", reason="Somebody else's words.")
    sitter = guest(study)
    token = sitter.tokens[0]
    sitter.answer("b", reason="I am Don Quixote.")
    sitter.answer("a", token, revision=2, reason="Quixote again.")
    guest(create_study("second", "FindCave", ["weak", "strong"]))  # in another browser
    rater = Judgment.objects.latest("pk").rater
    start_export(Export("csv", reasons=True), operator)
    standings = command("leaderboard")["standings"]
    assert "quixote" in str(everything()).lower()

    with pytest.raises(CommandError, match="add --yes"):
        command("erase_rater", "pid-quixote")
    with django_capture_on_commit_callbacks(execute=True):
        assert command("erase_rater", "pid-quixote", "--yes")["judgments"] == 1

    left = str(everything()).lower()
    assert "quixote" not in left and rater.pseudonym not in left
    assert "somebody else's words" in left
    assert command("leaderboard")["standings"] == standings
    assert sitter.client.post(f"{sitter.url}turn/").status_code == 401
    study.refresh_from_db()
    assert study.taken == 2 + len(other.tokens)  # the pairs that they held are free again


def test_the_console_erases_an_account_once_the_pseudonym_is_typed(study, console, operator):
    sitter = Sitter(study)
    sitter.answer("a")
    User.objects.filter(pk=sitter.user.pk).update(username="quixote", email="quixote@example.org")
    LogEntry.objects.log_actions(operator.pk, User.objects.filter(username="quixote"), ADDITION)
    quality.set_excluded(sitter.rater, True, "Quixote told us that he guessed.")
    page = f"/raters/{sitter.rater.pk}/erasure/"
    assert console.post(page, {"pseudonym": "yes"}).status_code == 400
    assert User.objects.filter(username="quixote").exists()
    assert console.post(page, {"pseudonym": sitter.rater.pseudonym}).status_code == 302
    assert "quixote" not in str(everything()).lower()
    assert Judgment.objects.get().rater.excluded


def test_a_frozen_report_loses_the_rater_and_nothing_else(operator, command):
    ids = fill(operator, 20)
    rater, improvement = Rater.objects.get(pk=ids["rater"]), Improvement.objects.get()
    quality.set_excluded(rater, True, "Quixote guessed.")
    for each in improvement.rounds.all():
        each.duel, each.challenger = improvement.study, each.champion
        improvement.rounds.filter(pk=each.pk).update(
            record=report.record_of(each), stage=each.Stage.OVER
        )
    report.freeze(improvement)
    improvement.save()
    before = improvement.report
    assert "Quixote guessed." in before

    new = command("erase_rater", rater.pseudonym, "--yes")["rater"]
    improvement.refresh_from_db()
    assert improvement.report == before.replace(rater.pseudonym, new).replace(
        "Quixote guessed.", ""
    )
    assert improvement.report_sha256 == hashlib.sha256(improvement.report.encode()).hexdigest()
    assert "Quixote" not in str(everything()) and rater.pseudonym not in str(everything())


def test_an_operator_who_rated_keeps_their_account(api, operator):
    rater = Rater.objects.create(user=operator)
    response = api.post(f"/api/raters/{rater.pk}/erase/", {"pseudonym": rater.pseudonym})
    assert response.json()["rater"] == Rater.objects.get(user=None).pseudonym != rater.pseudonym
    assert api.get("/api/status/").status_code == 200


def test_an_imported_name_that_two_studies_use_is_not_guessed_at(command, tmp_path):
    (table := tmp_path / "table.csv").write_text("worker,left,right,winner\nquixote,a,b,left\n")
    for name in ("one", "two"):
        command("import_judgments", table, "--study", name)
    with pytest.raises(CommandError, match="Several raters are known as 'quixote'"):
        command("erase_rater", "quixote", "--yes")
    command("erase_rater", Rater.objects.earliest("pk").pseudonym, "--yes")
    assert list(Rater.objects.filter(label="quixote")) == [Rater.objects.latest("pk")]


def test_importing_the_file_again_brings_back_nothing_of_an_erased_worker(command, tmp_path):
    table, rows = tmp_path / "table.csv", "id,worker,left,right,winner,reason\n2,sancho,a,b,tie,\n"
    table.write_text(rows + "1,quixote,a,b,left,windmills\n")
    command("import_judgments", table, "--study", "one")
    command("erase_rater", "quixote", "--yes")
    table.write_text(rows + "1,quixote,a,b,right,windmills\n")
    release = ("--releasable", "--source", "A lab", "--licence", "MIT")
    assert command("import_judgments", table, "--study", "one", *release)["revised"] == 1
    assert Rater.objects.count() == 2 and not Rater.objects.filter(label="quixote").exists()
    kept = Judgment.objects.order_by("pk").values_list("reason", "releasable")
    assert list(kept) == [("", True), ("", False)]

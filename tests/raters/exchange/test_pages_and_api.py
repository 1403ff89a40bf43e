import io
import json
from zipfile import ZipFile

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from jobs.attempts import execute
from jobs.models import Run
from raters.exchange import exporting, importing
from raters.models import Judgment, counted_judgments
from tests.fixtures.judgment_files import panel_rows

TABLE = b"left;right;winner;worker\na;b;left;u\nb;a;left;v\n"


def upload(content=TABLE, name="votes.csv"):
    return SimpleUploadedFile(name, content)


def test_import_page_adds_the_judgments_and_keeps_no_upload(console):
    form = {"file": upload(), "ban_list": upload(b'[{"workerId": "v"}]'), "study": "votes"}
    page = console.post(reverse("exchange:import"), form, follow=True)
    assert "Added 2 judgments" in page.text and "See the leaderboard" in page.text
    assert counted_judgments().count() == 1
    assert not default_storage.exists(Run.objects.get().settings["files"][0]["upload"])


def test_bad_upload_comes_back_with_its_name_and_cause(console):
    page = console.post(reverse("exchange:import"), {"file": upload(b"x,y\n"), "study": "votes"})
    assert "votes.csv: It needs the columns" in page.text and 'value="votes"' in page.text


def test_export_button_downloads_a_small_table_at_once(imported, console):
    imported(panel_rows(5))
    download = console.post(reverse("exchange:export"), {"format": "jsonl"}, follow=True)
    assert download["Content-Disposition"].startswith('attachment; filename="preferences-')
    assert [json.loads(line)["seed"] for line in download.getvalue().splitlines()] == [*range(5)]
    assert "Download" in console.get(reverse("exchange:export")).text


def test_export_page_says_when_there_is_nothing(console):
    page = console.post(reverse("exchange:export"), {"format": "csv"})
    assert "There are no judgments to export" in page.text and not Run.objects.exists()


def test_large_files_are_jobs_over_the_api(api, monkeypatch):
    monkeypatch.setattr(importing, "AT_ONCE", 10)
    monkeypatch.setattr(exporting, "AT_ONCE", 1)
    form = {"file": upload(), "study": "votes", "source": "Us", "licence": "CC0", "releasable": 1}
    run = api.post(reverse("api:judgment-import-list"), form, format="multipart")
    assert run.status_code == 202 and not Judgment.objects.exists()
    execute(run.json()["id"])
    assert Judgment.objects.count() == 2

    def exported(format):
        run = api.post(reverse("api:export-list"), {"format": format, "study": "votes"})
        file = reverse("api:export-file", args=[run.json()["id"]])
        assert (run.status_code, api.get(file).status_code) == (202, 404)
        execute(run.json()["id"])
        return api.get(file).getvalue()

    assert len(exported("csv").splitlines()) == 3
    assert "preferences/croissant.json" in ZipFile(io.BytesIO(exported("dataset"))).namelist()


def test_api_cannot_name_a_path_on_the_server(imported, api, tmp_path):
    imported(["a,b,left"])
    run = api.post(reverse("api:export-list"), {"format": "csv", "out": str(tmp_path / "x")})
    assert run.status_code == 201 and not (tmp_path / "x").exists()

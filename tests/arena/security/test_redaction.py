import pytest

from arena.security.redaction import without_places
from jobs.models import Job
from tests.arena.routes import readable
from tests.arena.test_api import client_with
from trajectories.models import Batch, Episode


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        ("/srv/my videos/run 1.mp4", "run 1.mp4"),
        ("/srv/arena/", "arena"),
        ("s3://bucket/videos/a.mp4", "a.mp4"),
        ("/srv/my videos/a.mp4: has no frames", "a.mp4: has no frames"),
        ("No such file: '/srv/arena/a.mp4'", "No such file: 'a.mp4'"),
        ("Copied /srv/a.mp4 to ~/b/c.mp4.", "Copied a.mp4 to c.mp4."),
        ("3/4 at 20 frames/s, see https://example.org/a/b", None),
    ],
)
def test_a_path_is_cut_to_its_last_name(said, shown):
    assert without_places({"error": said}) == {"error": shown or said}


def test_what_people_typed_and_links_stay():
    data = {"reason": "/r/minecraft/ says so", "result": {"links": [{"url": "/policies/3/"}]}}
    assert without_places(data) == data


def test_a_reader_learns_no_path_and_no_invitation(ids, api, command, settings):
    place = f"{settings.ARENA_HOME}/files/a.mp4"
    Job.objects.update(error=f"Cannot read {place}", state="failed")
    run = Job.objects.filter(pk=ids["run"])
    run.update(settings={"paths": [place]}, result={"episodes": [{"video": place}]})
    Episode.objects.update(video_error=f"Cannot read {place}")
    for batch in Batch.objects.all():
        batch.jobs.update(settings={"policy": batch.policies.first().pk, "seed": 1})
    reader = client_with(command("create_token", "ci", "--role=reader")["token"])

    def all_that(client):
        replies = [client.get(url) for url in readable(ids) if url.startswith("/api/")]
        return " ".join(each.text for each in replies if "json" in each["Content-Type"])

    secrets = (str(settings.ARENA_HOME), ids["invitation_token"])
    for client, told in ((api, True), (reader, False)):
        text = all_that(client)
        assert [secret in text for secret in secrets] == [told, told]
        assert "a.mp4" in text

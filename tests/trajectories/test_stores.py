import os
import time
from io import BytesIO

import pytest
from django.core.files.base import ContentFile, File
from django.core.files.storage import default_storage

from benchmarks.servers import free_port
from jobs.leftovers import tidy_snapshots
from tests.fixtures.buckets import aws_variables, using_bucket
from tests.trajectories.imports.samples import demonstration
from trajectories.files import address, local_copy, store
from trajectories.models import Episode
from trajectories.serving import video_response
from worlds.errors import UserError


@pytest.fixture(params=["disk", pytest.param("bucket", marks=pytest.mark.slow)])
def either(request, settings, tmp_path):
    if request.param == "disk":
        settings.MEDIA_ROOT = tmp_path
        yield
    else:
        with using_bucket(request.getfixturevalue("bucket"), tmp_path):
            yield


def test_a_file_is_listed_copied_and_deleted_alike_in_either_store(either):
    for name in ("videos/ab/one.mp4", "videos-too/two.mp4"):
        assert default_storage.save(name, ContentFile(name.encode())) == name
    assert local_copy("videos/ab/one.mp4").read_bytes() == b"videos/ab/one.mp4"
    assert address("videos/ab/one.mp4").endswith("/videos/ab/one.mp4")
    assert [file[:2] for file in store.contents("videos")] == [("videos/ab/one.mp4", 17)]
    store.check()
    with default_storage.open("videos/ab/one.mp4") as opened:
        default_storage.delete("videos/ab/one.mp4")
        assert opened.read() == b"videos/ab/one.mp4"
    assert [file.name for file in store.contents()] == ["videos-too/two.mp4"]
    with pytest.raises(FileNotFoundError):
        local_copy("videos/ab/one.mp4")


def test_a_file_that_fails_halfway_leaves_nothing(either):
    class Failing(BytesIO):
        def read(self, size=-1):
            if self.tell():
                raise OSError("The disk is gone")
            return super().read(1000)

    with pytest.raises((OSError, UserError)):
        default_storage.save("videos/half.mp4", File(Failing(bytes(200_000))))
    assert not list(store.contents())


@pytest.mark.slow
def test_the_cache_drops_what_was_used_longest_ago(bucket, settings, tmp_path):
    settings.CACHE_BYTES = 2500
    with using_bucket(bucket, tmp_path):
        for name in "abc":
            default_storage.save(name, ContentFile(name.encode() * 1000))
        for age, name in ((9000, "a"), (8000, "b")):
            os.utime(local_copy(name), (time.time() - age,) * 2)
        local_copy("a")
        local_copy("c")
        assert sorted(path.name for path in tmp_path.iterdir()) == ["a", "c"]
        assert local_copy("b").read_bytes() == b"b" * 1000


@pytest.mark.slow
def test_a_bucket_that_cannot_be_used_is_one_line_and_tells_a_rater_nothing(bucket, tmp_path, rf):
    absent = {**aws_variables(free_port()), "AWS_MAX_ATTEMPTS": "1"}
    for fault in ({"AWS_SECRET_ACCESS_KEY": "wrong"}, absent):
        with using_bucket(bucket | fault, tmp_path):
            for use in (store.check, tidy_snapshots):
                with pytest.raises(UserError, match=r"^Cannot use the bucket 'arena': [^\n]+$"):
                    use()
            response = video_response(rf.get("/"), Episode(video="videos/ab/secret.mp4").video)
            assert response.status_code == 503 and b"secret" not in response.serialize()


def test_a_demonstration_is_copied_where_workers_share_no_folder(command, settings, tmp_path):
    settings.IMPORT_IN_PLACE, settings.MEDIA_ROOT = False, tmp_path / "files"
    video = demonstration(tmp_path / "play.mp4")
    command("import_episodes", video, "--task=FindCave", "--policy=human")
    episode = Episode.objects.get()
    assert episode.video and episode.actions is not None and not episode.parts

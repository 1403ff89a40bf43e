import subprocess

import imageio_ffmpeg
import numpy as np
import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.http import Http404

from trajectories.imports.decoding import decode_video
from trajectories.models import Episode
from trajectories.serving import video_response
from trajectories.video import encoding, ffmpeg_path
from worlds.errors import UserError

COLOURS = [(200, 40, 40), (40, 160, 60), (30, 60, 220)]


def encode(path, colours=COLOURS):
    with encoding(path) as write:
        for colour in colours:
            write(np.full((360, 640, 3), colour, np.uint8))
    return path.read_bytes()


def test_a_video_plays_in_a_browser_with_its_own_frames_and_colours(tmp_path):
    data = encode(tmp_path / "a.mp4")
    assert data.index(b"moov") < data.index(b"mdat")
    about = subprocess.run([ffmpeg_path(), "-i", tmp_path / "a.mp4"], capture_output=True).stderr
    assert all(fact in about for fact in (b"h264", b"yuv420p", b"640x360", b"20 fps"))
    decoded = [frame.mean(axis=(0, 1)) for frame in decode_video(tmp_path / "a.mp4")]
    assert np.abs(np.array(decoded) - COLOURS).max() < 4


def test_a_video_says_nothing_but_its_frames(tmp_path):
    data = encode(tmp_path / "teacher.mp4")
    assert data == encode(tmp_path / "starter.mp4")
    assert not any(mark in data for mark in (b"x264 - core", b"Lavf", b"crf="))


@pytest.mark.parametrize(
    ("lacking", "used"), [("-fps_mode", False), ("libx264", False), ("libx265", True)]
)
def test_a_system_ffmpeg_is_passed_over_if_it_lacks_what_we_use(
    tmp_path, monkeypatch, lacking, used
):
    bundled, system = imageio_ffmpeg.get_ffmpeg_exe(), tmp_path / "ffmpeg"
    system.write_text(f'#!/bin/sh\ncase "$*" in *{lacking}*) exit 1;; esac\nexec {bundled} "$@"\n')
    system.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert ffmpeg_path.__wrapped__() == (str(system) if used else bundled)


def test_a_failed_encode_says_why_and_leaves_no_file(tmp_path):
    with pytest.raises(UserError, match=r"could not be encoded: .*No such file"):
        encode(tmp_path / "missing" / "a.mp4", COLOURS * 50)
    with pytest.raises(ValueError, match="shape"), encoding(tmp_path / "b.mp4") as write:
        write(np.zeros((360, 640, 3), np.uint8))
        write(np.zeros((64, 64, 3), np.uint8))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("asked", "status", "span", "body"),
    [
        ("", 200, None, b"0123456789"),
        ("bytes=0-", 206, "bytes 0-9/10", b"0123456789"),
        ("bytes=0-0", 206, "bytes 0-0/10", b"0"),
        ("bytes=2-4", 206, "bytes 2-4/10", b"234"),
        ("bytes=8-99", 206, "bytes 8-9/10", b"89"),
        ("bytes=-3", 206, "bytes 7-9/10", b"789"),
        ("bytes=-99", 206, "bytes 0-9/10", b"0123456789"),
        ("bytes=10-", 416, "bytes */10", b""),
        ("bytes=0-1,4-5", 200, None, b"0123456789"),
        ("nonsense", 200, None, b"0123456789"),
    ],
)
def test_ranges_are_served_with_no_header_that_names_the_file(rf, asked, status, span, body):
    episode = Episode(video=default_storage.save("teacher.mp4", ContentFile(b"0123456789")))
    response = video_response(rf.get("/", headers={"Range": asked}), episode.video)
    assert (response.status_code, response.get("Content-Range")) == (status, span)
    assert response.getvalue() == body
    assert not {"ETag", "Last-Modified", "Content-Disposition"} & set(response.headers)


@pytest.mark.parametrize("name", ["", "videos/gone.mp4"])
def test_a_missing_video_is_not_found(rf, name):
    with pytest.raises(Http404):
        video_response(rf.get("/"), Episode(video=name).video)

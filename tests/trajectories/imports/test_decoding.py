import socket
import zipfile

import imageio_ffmpeg
import numpy as np
import pytest

from tests.trajectories.imports.samples import ffmpeg, number_on, numbered_video
from trajectories.imports import decoding
from trajectories.imports.decoding import decode_video, measure_video
from trajectories.imports.failures import BadFile
from trajectories.video import ffmpeg_path

SOUND = ("-f", "lavfi", "-i", "anullsrc", "-t", 0.5)


def bundled_ffmpeg():
    return imageio_ffmpeg.get_ffmpeg_exe()


@pytest.fixture(params=[ffmpeg_path, bundled_ffmpeg])
def each_ffmpeg(request, monkeypatch):
    monkeypatch.setattr(decoding, "ffmpeg_path", request.param)


@pytest.mark.parametrize(
    ("name", "rate", "size", "options"),
    [
        ("sound.mov", 60, (160, 90), SOUND),
        ("odd size.mkv", 30, (161, 91), ("-c:v", "ffv1")),
        ("slow.webm", 10, (160, 90), ()),
        ("-100%d: é.avi", 24, (1280, 720), ()),
        ("late start.ts", 50, (160, 90), ()),
        ("animated.gif", 10, (160, 90), ()),
    ],
)
def test_any_common_video_comes_at_twenty_frames_a_second(tmp_path, name, rate, size, options):
    path = numbered_video(tmp_path / name, rate // 2, *options, rate=rate, size=size)
    assert measure_video(path).seconds == pytest.approx(0.5, abs=0.05)
    shown = [number_on(frame) / rate for frame in decode_video(path)]
    assert shown == pytest.approx(np.arange(10) / 20, abs=0.051)


def test_a_phone_video_stands_upright_between_bars(clip, tmp_path, each_ffmpeg):
    data = bytearray(clip.read_bytes())
    matrix = data.index(b"tkhd") + 44
    data[matrix : matrix + 20] = np.array([0, 1 << 16, 0, -1 << 16, 0], ">i4").tobytes()
    (path := tmp_path / "turned.mp4").write_bytes(data)
    frame = next(decode_video(path))
    grey = np.flatnonzero(abs(frame[180, :, 1].astype(int) - 128) < 20)
    assert (grey.min(), grey.max()) == pytest.approx((320, 420), abs=4)


def test_wide_pixels_keep_their_shape(tmp_path):
    path = numbered_video(tmp_path / "dvd.mp4", 2, "-aspect", "16:9", size=(96, 90))
    assert next(decode_video(path))[10, :, 1].min() > 100


def test_frames_that_a_lossless_trim_hides_are_not_counted(tmp_path, each_ffmpeg):
    whole = numbered_video(tmp_path / "whole.mp4", 20)
    ffmpeg("-ss", 0.5, "-i", whole, "-c", "copy", path := tmp_path / "trimmed.mp4")
    assert measure_video(path).frames == 10
    assert [number_on(frame) for frame in decode_video(path, resample=False)] == [*range(10, 20)]


def test_the_end_of_a_file_tells_its_length(tmp_path, each_ffmpeg):
    path = numbered_video(tmp_path / "a.mp4", 101, "-g", 20)
    assert measure_video(path, by_its_end=True) == measure_video(path)


@pytest.fixture(scope="module")
def bad_videos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bad")
    for name, options in {"a.mp4": (), "a.mkv": (), "b.mp4": ("-movflags", "faststart")}.items():
        path = numbered_video(folder / name, 200, *options)
        path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    ffmpeg(*SOUND, folder / "sound.mp4")
    numbered_video(folder / "picture.png", 1)
    numbered_video(folder / "hours.mkv", 3, rate="1/3600")
    numbered_video(folder / "vast.mkv", 1, "-c:v", "ffv1", size=(8200, 16))
    (folder / "text.mov").write_text("not a video")
    return folder


def test_a_bad_video_is_refused_with_its_cause_before_any_decoding(bad_videos, each_ffmpeg):
    causes = {
        "a.mp4": "is cut short",
        "a.mkv": "is cut short",
        "b.mp4": "is cut short",
        "sound.mp4": "holds no video",
        "picture.png": "is not a video",
        "hours.mkv": "is longer than the limit of 60 minutes",
        "vast.mkv": "is 8200x16, over the limit",
        "text.mov": "is (not a video|cut short)",
    }
    for name, cause in causes.items():
        with pytest.raises(BadFile, match=f"{name}: {cause}"):
            measure_video(bad_videos / name)


def test_a_playlist_or_archive_opens_no_other_file_or_address(tmp_path, each_ffmpeg):
    private = numbered_video(tmp_path / "private.ts", 20)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/private.ts"
        hls = "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{}\n#EXT-X-ENDLIST\n"
        lists = {
            "near.m3u8": hls.format(private),
            "far.m3u8": hls.format(address),
            "far.mp4": hls.format(address),
            "joined.mp4": f"ffconcat version 1.0\nfile {private.name}\n",
        }
        for name, text in lists.items():
            (tmp_path / name).write_text(text)
        with zipfile.ZipFile(tmp_path / "archive.mp4", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.write(private, "../escaped.ts")
        # Left to itself, ffmpeg does follow such a list.
        ffmpeg("-i", tmp_path / "joined.mp4", "-f", "null", "-")
        for name in [*lists, "archive.mp4"]:
            with pytest.raises(BadFile):
                measure_video(tmp_path / name)
            with pytest.raises(BadFile):
                next(decode_video(tmp_path / name))
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()

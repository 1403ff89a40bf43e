"""All that a rater's browser receives, videos included, names no policy, batch or episode."""

import subprocess
from dataclasses import replace
from pathlib import Path

from agent.playing import play
from raters import curating, enrolling
from raters.studies import create_study
from trajectories.footage import ensure_video
from trajectories.models import Batch, Episode, Policy, Task
from trajectories.rollouts import store_playthrough
from trajectories.video import ffmpeg_path

PLAYED, IMPORTED, STUDY = "zanzibar-agent", "quixote-agent", "secret-question"
SEEDS = (48151623, 48151624, 48151625, 48151626)


def make_episodes(command, folder):
    """One policy's by replay, and the other's from files that say whose they are."""
    task = Task.objects.get_or_create(name="FindCave")[0]
    policy = Policy.objects.create(pk=73_100_001, name=PLAYED, world="voxel")
    batch = Batch.objects.create(pk=74_200_001, task=task, world="voxel", seeds=SEEDS)
    Episode.objects.create(pk=75_300_001, task=task, policy=policy, world="voxel", steps=0)
    [played] = play("FindCave", [1], "teacher")
    for seed in SEEDS:
        brief = replace(played, seed=seed, actions=played.actions[:10])
        ensure_video(store_playthrough(task, policy, brief, batch=batch))
    tags = [part for tag in ("title", "comment") for part in ("-metadata", f"{tag}={IMPORTED}")]
    names = ["--task", "FindCave", "--policy", IMPORTED, "--world", "voxel"]
    for pattern in ("testsrc", "smptebars"):  # one for the practice, and one for the work
        source = folder / f"{IMPORTED}-{pattern}.mp4"
        picture = ["-f", "lavfi", "-i", f"{pattern}=duration=0.5:size=64x36"]
        subprocess.run([ffmpeg_path(), "-v", "error", *picture, *tags, source], check=True)
        assert IMPORTED.encode() in source.read_bytes()
        command("import_episodes", source, *names)


def test_nothing_that_a_rater_receives_names_a_contestant(desk, command, tmp_path):
    make_episodes(command, tmp_path)
    study = create_study(STUDY, "FindCave", [PLAYED, IMPORTED], gold_share=0.5)
    practice = study.pairs.earliest("pk")
    curating.set_role(practice, "practice", "a", "It moves.")
    curating.set_role(study.pairs.filter(wanted=True).earliest("pk"), "gold", "a")
    curating.add_example(study, practice.episode_b, False)
    page, received, videos = desk.page, [], []

    def record(route):
        response = route.fetch(max_redirects=0)
        received.append(f"{route.request.url} {response.headers_array}".encode() + response.body())
        if "/rate/" in route.request.url and response.headers.get("content-type") == "video/mp4":
            videos.append((set(response.headers), response.body()))
        route.fulfill(response=response)

    # Playwright does not route the second leg of a redirect, so each page is also asked for afresh.
    page.route("**/*", record)
    page.goto(f"{desk.url}/join/{enrolling.invite(study).token}/")
    page.get_by_role("button", name="I agree").click()
    page.wait_for_url("**/instructions/")
    page.reload()
    page.get_by_role("button", name="Start rating").click()
    desk.ready()
    page.reload()
    desk.answer("ArrowLeft")
    page.get_by_role("button", name="Next pair").click()
    for count in (2, 3):
        desk.answer("ArrowLeft")
        desk.stored(count)
    page.get_by_role("button", name="Finish").click()
    page.wait_for_url("**/end/")
    page.reload()
    page.unroute_all(behavior="ignoreErrors")

    everything = b"\n".join(received).lower()
    for seen in (b"i agree", b"bad example", b"who did it better", b"it moves", b"your code"):
        assert seen in everything
    assert len(videos) >= 7 and all(b"ftyp" in body[:12] for _, body in videos)
    secrets = [PLAYED, IMPORTED, STUDY, *SEEDS, "x264 - core"]
    secrets += [*Batch.objects.values_list("pk", flat=True)]
    for episode in study.episodes.exclude(steps=0):
        assert min(episode.pk, episode.policy_id) > 70_000_000  # too long to turn up by chance
        secrets += [episode.pk, episode.policy_id, Path(episode.video.name).stem]
    assert not [secret for secret in secrets if str(secret).lower().encode() in everything]
    assert not any(
        headers & {"etag", "last-modified", "content-disposition"} for headers, _ in videos
    )
    # The decoder's settings, which would tell one encoder from another.
    assert len({body[body.index(b"avcC") :][:40] for _, body in videos}) == 1

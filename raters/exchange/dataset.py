"""A folder that can be published as it is: preferences, clips, actions and their description."""

import hashlib
import shutil
from collections.abc import Hashable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet

from jobs.attempts import Watcher
from raters.exchange.dataset_description import Origin, write_card, write_croissant
from raters.exchange.splits import held_out
from raters.models import Clip, Study
from trajectories.footage import episode_frames
from trajectories.models import Episode
from trajectories.video import encoding
from worlds.actions import BIT
from worlds.tasks import VIDEO_SIZE

SIDES = ("left", "right")
FILES_A_FOLDER = 9_000  # the Hugging Face hub takes fewer than 10,000
_OF_A_CLIP = ("episode", "start", "stop", "clip", "actions", "source", "licence")
_OF_A_JUDGMENT = ("judgment", "task", "world", "seed", "worker", "simulated", "reason")


def write_dataset(tables: Iterable[pa.Table], folder: Path, progress: Watcher) -> None:
    judgments = pa.concat_tables(tables)
    clips = {side: _clips(judgments, side) for side in SIDES}
    wanted = sorted({clip for side in SIDES for clip in clips[side] if clip})
    episodes = (
        Episode.objects.select_related("task")
        .defer("parts")
        .in_bulk({c.episode_id for c in wanted})
    )
    (folder / "data").mkdir(parents=True)

    files: dict[Clip | None, dict[str, str | None]] = {None: {}}
    for done, clip in enumerate(wanted):
        progress(done / len(wanted), "Writing clips")
        files[clip] = _write_clip(clip, folder, done // FILES_A_FOLDER)
    for side in SIDES:
        for name in ("clip", "actions", "source", "licence"):
            values = pa.array((files[clip].get(name) for clip in clips[side]), pa.string())
            judgments = judgments.append_column(f"{side}_{name}", values)

    test = held_out(_sources(judgments, clips, episodes))
    judgments = judgments.append_column("split", pa.array(np.where(test, "test", "train")))
    parquet.write_table(judgments, folder / "data/judgments.parquet")
    sizes = {}
    for split in ("train", "test"):
        decided = pc.field("winner").isin(SIDES) & (pc.field("split") == split)
        # `datasets` refuses to load an empty split.
        if len(preferences := judgments.filter(decided)):
            parquet.write_table(_chosen_and_rejected(preferences), folder / f"data/{split}.parquet")
            sizes[split] = len(preferences)

    studies = Study.objects.filter(name__in=pc.unique(judgments["study"]).to_pylist())
    origins = [
        *(Origin("Judgments", s.source, s.licence) for s in studies if s.kind == s.Kind.IMPORTED),
        *(Origin("Video", e.source, e.licence) for e in episodes.values() if e.fingerprint),
    ]
    write_card(folder, judgments, sizes, sorted(set(origins)))
    write_croissant(
        folder, judgments, sorted(set(origins)), _sha256(folder / "data/judgments.parquet")
    )
    listed = sorted(path for path in folder.rglob("*") if path.is_file())
    sums = "".join(f"{_sha256(path)}  {path.relative_to(folder).as_posix()}\n" for path in listed)
    (folder / "SHA256SUMS").write_text(sums)


def _clips(judgments: pa.Table, side: str) -> list[Clip | None]:
    columns = (judgments[f"{side}_{of}"].to_pylist() for of in ("episode", "start", "stop"))
    return [None if span[0] is None else Clip(*span) for span in zip(*columns, strict=True)]


def _sources(
    judgments: pa.Table, clips: dict[str, list[Clip | None]], episodes: dict[int, Episode]
) -> Iterator[tuple[Hashable, Hashable]]:
    """What each judgment's two sides must not share with the other split."""

    def source(episode: Episode) -> Hashable:
        if episode.seed is None:
            return episode.recording or episode.pk
        return episode.task.name, episode.seed

    columns = (judgments[name].to_pylist() for name in ("judgment", "task", "seed"))
    for judgment, task, seed, left, right in zip(*columns, *clips.values(), strict=True):
        if left and right:
            yield source(episodes[left.episode_id]), source(episodes[right.episode_id])
        else:
            own = ("judgment", judgment) if seed is None else (task, seed)
            yield own, own


def _write_clip(clip: Clip, folder: Path, part: int) -> dict[str, str | None]:
    """Write its video and any actions, and give what the tables say about it."""
    name, more = "-".join(map(str, clip)), f"-{part + 1}" if part else ""
    video, actions = f"clips{more}/{name}.mp4", f"actions{more}/{name}.parquet"
    (folder / video).parent.mkdir(exist_ok=True)
    # Read anew, so that the actions of every episode are not kept until the end.
    episode = Episode.objects.select_related("task", "trace").get(pk=clip.episode_id)
    if episode.video and clip.stop - clip.start == episode.steps:
        with episode.video.open("rb") as whole, (folder / video).open("wb") as copy:
            shutil.copyfileobj(whole, copy)
    else:
        frames = episode_frames(episode, VIDEO_SIZE, np.arange(clip.start, clip.stop))
        with encoding(folder / video) as write:
            for frame in islice(frames, clip.stop - clip.start):
                write(frame)
    if episode.actions is not None:
        played = episode.actions[clip.start : clip.stop]
        columns: dict[str, Any] = {key: played["keys"] & bit > 0 for key, bit in BIT.items()}
        columns |= {f"camera_{axis}": played[axis].copy() for axis in ("pitch", "yaw")}
        (folder / actions).parent.mkdir(exist_ok=True)
        parquet.write_table(pa.table(columns), folder / actions)
    return {
        "clip": video,
        "actions": None if episode.actions is None else actions,
        "source": episode.source or None,
        "licence": episode.licence or None,
    }


def _chosen_and_rejected(decided: pa.Table) -> pa.Table:
    left, right = (
        pc.make_struct(
            decided[side],
            *(decided[f"{side}_{of}"] for of in _OF_A_CLIP),
            field_names=["policy", *_OF_A_CLIP],
        )
        for side in SIDES
    )
    left_won = pc.equal(decided["winner"], "left")
    return pa.table(
        {
            "chosen": pc.if_else(left_won, left, right),
            "rejected": pc.if_else(left_won, right, left),
            **{name: decided[name] for name in _OF_A_JUDGMENT if name in decided.column_names},
        }
    )


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()

"""A dataset's card for people and Hugging Face, and its Croissant metadata for programs."""

import json
import re
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
from django.template.loader import render_to_string
from django.utils import timezone

NAME = "basalt-arena-preferences"
MEANINGS = {
    "judgment": "The judgment's number.",
    "study": "The study that asked for it.",
    "task": "The task that both sides played.",
    "world": "voxel (the built-in block world) or minerl (Minecraft).",
    "seed": "The seed that both sides played, if they share one.",
    "left": "The policy shown on the left.",
    "right": "The policy shown on the right.",
    "winner": "left, right, tie, both_bad or unsure.",
    "label": "The chance that the left side wins: 1, 0, or 0.5 for a tie.",
    "worker": "The rater's pseudonym.",
    "simulated": "Whether a program gave the answer instead of a person.",
    "created_at": "When it was given, in UTC.",
    "seconds": "How long the rater took.",
    "pair": "The same for every opinion on the same two clips.",
    "rubric": "JSON: the answers about each side, and which was better at what.",
    "moments": "JSON: the steps that the rater marked good or bad.",
    "reason": "The rater's own words.",
    "split": "train or test.",
    **{
        f"{side}_{name}": meaning.format(side)
        for side in ("left", "right")
        for name, meaning in {
            "episode": "The episode that the {} clip is from.",
            "start": "The {} clip's first step, at 20 steps a second.",
            "stop": "The first step after the {} clip.",
            "clip": "The path of the {} video.",
            "actions": "The path of the {} clip's actions, one row a frame.",
            "source": "Where an imported {} episode came from.",
            "licence": "The licence of an imported {} episode.",
        }.items()
    },
}
_TYPES = {"int64": "sc:Integer", "double": "sc:Float", "bool": "sc:Boolean", "string": "sc:Text"}
_TERMS = ("column", "extract", "field", "fileObject", "fileSet", "includes", "recordSet", "source")
_CONTEXT = {
    "@language": "en",
    "@vocab": "https://schema.org/",
    "sc": "https://schema.org/",
    "cr": "http://mlcommons.org/croissant/",
    "dct": "http://purl.org/dc/terms/",
    "conformsTo": "dct:conformsTo",
    "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
    **{term: f"cr:{term}" for term in _TERMS},
}


class Origin(NamedTuple):
    """Of something imported."""

    what: str
    source: str
    licence: str


def write_card(
    folder: Path, judgments: pa.Table, splits: dict[str, int], origins: list[Origin]
) -> None:
    context = {
        "description": _as_text(_description(judgments)),
        "splits": splits,
        "columns": [(name, MEANINGS[name]) for name in judgments.column_names],
        "origins": [[_as_text(part or "not stated") for part in origin] for origin in origins],
    }
    (folder / "README.md").write_text(render_to_string("exchange/card.md", context), "utf-8")


def write_croissant(folder: Path, judgments: pa.Table, origins: list[Origin], sha256: str) -> None:
    table = {
        "@type": "cr:FileObject",
        "@id": "judgments.parquet",
        "name": "judgments.parquet",
        "contentUrl": "data/judgments.parquet",
        "encodingFormat": "application/x-parquet",
        "sha256": sha256,
    }
    fields = [
        {
            "@type": "cr:Field",
            "@id": f"judgments/{column.name}",
            "name": column.name,
            "description": MEANINGS[column.name],
            "dataType": _TYPES.get(str(column.type), "sc:Date"),
            "source": {"fileObject": {"@id": table["@id"]}, "extract": {"column": column.name}},
        }
        for column in judgments.schema
    ]
    metadata = {
        "@context": _CONTEXT,
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        "name": NAME,
        "description": _description(judgments),
        "version": "1.0.0",
        "datePublished": timezone.now().date().isoformat(),
        "isBasedOn": [f"{what}: {source} ({licence})" for what, source, licence in origins],
        "distribution": [table],
        "recordSet": [
            {"@type": "cr:RecordSet", "@id": "judgments", "name": "judgments", "field": fields}
        ],
    }
    (folder / "croissant.json").write_text(json.dumps(metadata, indent=2) + "\n")


def _description(judgments: pa.Table) -> str:
    def named(column: str) -> str:
        return (
            ", ".join(sorted(pc.unique(judgments[column]).drop_null().to_pylist())) or "not named"
        )

    by = "SIMULATED raters, not by people" if judgments["simulated"][0].as_py() else "people"
    return (
        f"{len(judgments):,} pairwise judgments of agents' play, given by {by}. "
        f"Tasks: {named('task')}. Worlds: {named('world')}."
    )


def _as_text(text: str) -> str:
    """What Markdown shows exactly as it was written, on one line."""
    return re.sub(r"[\\`*_\[\]<>|&#~]", r"\\\g<0>", " ".join(text.split()))

"""Stored judgments as Arrow tables, in the left and right that each rater saw.

Rows leave the database as bare numbers and get their names here, a column at a time. That is what
keeps a million of them to seconds and the memory flat.
"""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from django.db import connection
from django.db.models import F, IntegerField, QuerySet, TextField
from django.db.models.functions import Cast

from raters.models import Judgment, Rater, Study
from trajectories.models import Policy, Task

CHUNK = 10_000  # ids read at a time
JSON_COLUMNS = ("rubric", "moments")  # held as JSON text
_CLIP = ("episode", "start", "stop")
_STORED: dict[str, tuple[Any, pa.DataType]] = {
    **{
        name: (F(name), pa.int64())
        for name in ("id", "study", "task", "policy_a", "policy_b", "seed", "rater", "pair")
    },
    **{f"{of}_{clip}": (F(f"pair__{of}_{clip}"), pa.int64()) for of in _CLIP for clip in "ab"},
    "verdict": (F("verdict"), pa.string()),
    "swapped": (Cast("swapped", IntegerField()), pa.int8()),
    "seconds": (F("seconds"), pa.float64()),
    **{name: (Cast(name, TextField()), pa.string()) for name in ("created_at", *JSON_COLUMNS)},
}


def judgment_tables(judgments: QuerySet[Judgment], *, reasons: bool) -> Iterator[pa.Table]:
    """The judgments in order, some thousands at a time. Raters' own words only with `reasons`."""
    stored = _STORED | ({"reason": (F("reason"), pa.string())} if reasons else {})
    layout = pa.struct([(name, kind) for name, (_, kind) in stored.items()])
    rows = judgments.order_by("pk").values_list(*(column for column, _ in stored.values()))
    ids = Judgment.objects.values_list("pk", flat=True)
    first, last = ids.order_by("pk").first() or 0, ids.order_by("pk").last() or 0
    # A query for each range of ids, since SQLite cannot record progress under an open cursor.
    for start in range(first, last + 1, CHUNK):
        query = rows.filter(pk__gte=start, pk__lt=min(start + CHUNK, last + 1)).query
        with connection.cursor() as cursor:
            cursor.execute(*query.sql_with_params())
            chunk = pa.array(cursor.fetchall(), layout)
        if len(chunk):
            yield _as_shown(pa.RecordBatch.from_struct_array(chunk))


def _as_shown(stored: pa.RecordBatch) -> pa.Table:
    swapped = stored["swapped"].cast(pa.bool_())

    def side(name: str, of: str) -> pa.Array:
        own, other = "ab" if name == "left" else "ba"
        return pc.if_else(swapped, stored[f"{of}_{other}"], stored[f"{of}_{own}"])

    def with_sides(text: pa.Array) -> pa.Array:
        """No other string in a rubric or a moment is a lone "a" or "b"."""

        def named(a: str, b: str) -> pa.Array:
            return pc.replace_substring(pc.replace_substring(text, '"a"', a), '"b"', b)

        return pc.if_else(swapped, named('"right"', '"left"'), named('"left"', '"right"'))

    verdict = stored["verdict"]
    a_won = pc.equal(verdict, "a")
    decided, left_won = pc.or_(a_won, pc.equal(verdict, "b")), pc.xor(a_won, swapped)
    even = pc.if_else(pc.equal(verdict, "unsure"), pa.scalar(None, pa.float64()), 0.5)
    study, world, simulated = _look_up(stored["study"], Study, "name", "world", "simulated")
    # PostgreSQL writes its times with an offset, SQLite without; both are UTC.
    time = pc.replace_substring(stored["created_at"], "+00", "").cast(pa.timestamp("us"))
    sides = ("left", "right")
    return pa.table(
        {
            "judgment": stored["id"],
            "study": study,
            "task": _look_up(stored["task"], Task, "name")[0],
            "world": world,
            "seed": stored["seed"],
            **{name: _look_up(side(name, "policy"), Policy, "name")[0] for name in sides},
            "winner": pc.if_else(decided, pc.if_else(left_won, "left", "right"), verdict),
            "label": pc.if_else(decided, left_won.cast(pa.float64()), even),
            "worker": _look_up(stored["rater"], Rater, "pseudonym")[0],
            "simulated": simulated,
            "created_at": time.cast(pa.timestamp("us", "UTC")),
            "seconds": stored["seconds"],
            "pair": stored["pair"],
            **{f"{name}_{of}": side(name, of) for name in sides for of in _CLIP},
            **{name: with_sides(stored[name]) for name in JSON_COLUMNS},
            **({"reason": stored["reason"]} if "reason" in stored.column_names else {}),
        }
    )


def _look_up(ids: pa.Array, model: Any, *fields: str) -> list[pa.Array]:
    """These fields of the row that each id names."""
    wanted = pc.unique(ids).drop_null().to_pylist()
    rows = list(model.objects.filter(pk__in=wanted).values_list("pk", *fields))
    if not rows:
        return [pa.nulls(len(ids), pa.string())]
    known, *values = map(pa.array, zip(*rows, strict=True))
    places = pc.index_in(ids, known)
    return [column.take(places) for column in values]

"""Arrow tables of judgments, written as JSON Lines, CSV or Parquet without being held at once."""

import codecs
import json
from collections.abc import Callable, Iterable
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc

from raters.exchange.columns import JSON_COLUMNS
from raters.exchange.spreadsheets import FORMULA

Writer = Callable[[Iterable[pa.Table], BinaryIO], None]
ARENA_NAMES = {"left": "model_a", "right": "model_b", "worker": "judge"}
ARENA_COLUMNS = ("judgment", "task", "world", "seed", "pair", "simulated", "created_at", "reason")


def as_arena(table: pa.Table) -> pa.Table:
    """In the words of arena-rank and FastChat."""
    winner = table["winner"]
    for side in ("left", "right"):
        winner = pc.replace_substring(winner, side, ARENA_NAMES[side])
    kept = {name: table[name] for name in ARENA_COLUMNS if name in table.column_names}
    return pa.table({**kept, **{b: table[a] for a, b in ARENA_NAMES.items()}, "winner": winner})


def write_jsonl(tables: Iterable[pa.Table], file: BinaryIO) -> None:
    for table in tables:
        file.write(_json_objects(table, "", "\n"))


def write_json(tables: Iterable[pa.Table], file: BinaryIO) -> None:
    file.write(b"[")
    for index, table in enumerate(tables):
        file.write(_json_objects(table, ",\n", "")[0 if index else 1 :])
    file.write(b"\n]\n")


def write_csv(tables: Iterable[pa.Table], file: BinaryIO) -> None:
    from pyarrow import csv

    file.write(codecs.BOM_UTF8)  # without it, Excel garbles accented names
    for index, table in enumerate(tables):
        cells = pa.table([_cell(column) for column in table.columns], table.column_names)
        csv.write_csv(cells, file, csv.WriteOptions(include_header=index == 0))


def write_parquet(tables: Iterable[pa.Table], file: BinaryIO) -> None:
    from pyarrow import parquet

    rest = iter(tables)
    first = next(rest)
    with parquet.ParquetWriter(file, first.schema, compression="zstd") as writer:
        writer.write_table(first)
        for table in rest:
            writer.write_table(table)


WRITERS: dict[str, Writer] = {
    "jsonl": write_jsonl,
    "json": write_json,
    "csv": write_csv,
    "parquet": write_parquet,
}


def _cell(column: pa.ChunkedArray) -> pa.ChunkedArray | pa.Array:
    if pa.types.is_string(column.type):
        return _by_value(column, lambda texts: pc.replace_substring_regex(texts, FORMULA, r"'\0"))
    return _iso_time(column) if pa.types.is_timestamp(column.type) else column


def _json_objects(table: pa.Table, before: str, after: str) -> pa.Buffer:
    parts: list[str | pa.Array] = []
    for name, column in zip(table.column_names, table.columns, strict=True):
        parts += [f',"{name}":' if parts else f'{before}{{"{name}":', _json_values(name, column)]
    lines = pc.binary_join_element_wise(
        *parts, "}" + after, "", null_handling="replace", null_replacement="null"
    )
    return lines.combine_chunks().buffers()[2][: pc.sum(pc.binary_length(lines)).as_py()]


def _json_values(name: str, column: pa.ChunkedArray) -> pa.ChunkedArray | pa.Array:
    if pa.types.is_timestamp(column.type):
        return pc.binary_join_element_wise('"', _iso_time(column), '"', "")
    if pa.types.is_floating(column.type):
        # A reader that guesses types from the first lines must not take 1.0 for an integer.
        return _by_value(
            column, lambda v: pc.replace_substring_regex(v.cast(pa.string()), r"^-?\d+$", r"\0.0")
        )
    if pa.types.is_string(column.type) and name not in JSON_COLUMNS:
        return _by_value(
            column, lambda texts: pa.array(map(json.dumps, texts.to_pylist()), pa.string())
        )
    return column.cast(pa.string())


def _iso_time(column: pa.ChunkedArray) -> pa.ChunkedArray:
    text = column.cast(pa.timestamp("us")).cast(pa.string())
    return pc.binary_join_element_wise(pc.binary_replace_slice(text, 10, 11, "T"), "Z", "")


def _by_value(column: pa.ChunkedArray, convert: Callable[[pa.Array], pa.Array]) -> pa.Array:
    """Convert each distinct value once."""
    encoded = column.combine_chunks().dictionary_encode()
    return convert(encoded.dictionary).take(encoded.indices)

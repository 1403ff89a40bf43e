"""The records in a judgment file, whichever way it was saved. The content decides, not the name."""

import csv
import json
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

from raters.exchange.bedd import bedd_record, is_match
from raters.exchange.spreadsheets import unguarded
from worlds.errors import UserError

MAX_BYTES = 512 * 2**20
MAX_ROWS = 1_000_000
TOO_MANY = f"A file may hold {MAX_ROWS:,} judgments and {MAX_BYTES // 2**20} MB at most. Split it."
HEADER_WITHIN = 50  # lines, to allow for a title above it
DELIMITERS = ",;\t|"
# What each column may be called, best first, in lower case with no spaces or punctuation.
COLUMNS = {
    "left": ("left", "modela"),
    "right": ("right", "modelb"),
    "winner": ("winner",),
    "worker": ("worker", "workerid", "judge", "rater", "raterid", "annotator"),
    "task": ("task",),
    "seed": ("seed", "questionid", "promptid", "prompt"),
    "id": ("judgment", "id"),
    "time": ("createdat", "tstamp", "timestamp"),
    **{name: (name,) for name in ("pair", "world", "simulated", "seconds", "rubric", "reason")},
}
REQUIRED = ("left", "right", "winner")
_NEEDS = "It needs the columns left, right and winner, or model_a, model_b and winner."

# Where it stands in the file, and its values by our names for them, or what is wrong with it.
Record = tuple[int, dict[str, Any] | str]


def read_records(path: Path) -> tuple[str, Iterator[Record]]:
    """What the positions count ("line" or "record"), and the records that are not empty."""
    if path.stat().st_size > MAX_BYTES:
        raise UserError(TOO_MANY)
    with path.open("rb") as file:
        magic = file.read(4)
    if magic == b"PAR1":
        return "record", _parquet(path)
    if magic.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0", b"\x1f\x8b")):
        raise UserError("This is a workbook or an archive. Save the table as CSV, or unpack it.")
    text = read_text(path)
    opening = text[:1000].lstrip()
    if opening[:1] == "{" and _is_json_lines(text):
        return "line", _json_lines(text)
    if opening[:1] in ("{", "[") and opening[1:].lstrip()[:1] in ('"', "{", "[", "]"):
        return "record", _json_document(parse_json(text))
    return "line", _delimited(text)


def read_text(path: Path) -> str:
    from charset_normalizer import from_path

    text = from_path(path, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    if text is None:
        raise UserError("This is not text that can be read. Save it as UTF-8.")
    return str(text)


def parse_json(text: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, " if "\n" in text.strip() else ""
        raise UserError(
            f"The JSON is broken at {where}column {error.colno}: {error.msg}."
        ) from None
    except (RecursionError, ValueError):
        raise UserError("The JSON nests too deep, or holds a number that is too long.") from None


@lru_cache(maxsize=256)
def _columns(header: tuple[str, ...]) -> dict[str, int]:
    """Where each of our columns is in this header."""
    keys = ["".join(filter(str.isalnum, name)).casefold() for name in header]
    found = {}
    for column, names in COLUMNS.items():
        if name := next((name for name in names if name in keys), None):
            found[column] = keys.index(name)
    if _complete(found):
        for place in found.values():
            if keys.count(keys[place]) > 1:
                raise UserError(f"Two columns are called {header[place]!r}. Rename or delete one.")
    return found


def _complete(columns: dict[str, Any]) -> bool:
    return all(name in columns for name in REQUIRED)


def _lines(text: str) -> Iterator[str]:
    return (match[0] for match in re.finditer(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text))


def _delimited(text: str) -> Iterator[Record]:
    above, delimiter, header = _find_header(text)
    columns = _columns(header)
    lines = islice(_lines(text), above, None)
    # Strict, or a quotation mark left open would swallow the rows after it without a word.
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = above + 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells[len(header) :]):
                yield line, f"It has {len(cells)} cells and the header has {len(header)}."
            elif "".join(cells).strip() and tuple(cells) != header:
                yield line, {c: unguarded(cells[i]) for c, i in columns.items() if i < len(cells)}
            line = above + reader.line_num + 1
    except csv.Error as error:
        raise UserError(f"Cannot read line {line}: {error}. Check its quotation marks.") from None


def _find_header(text: str) -> tuple[int, str, tuple[str, ...]]:
    """The number of the first line that names the columns, its delimiter and its cells."""
    for number, line in enumerate(islice(_lines(text), HEADER_WITHIN), 1):
        for delimiter in DELIMITERS:
            cells = csv.reader([line[:100_000]], delimiter=delimiter, skipinitialspace=True)
            header = tuple(next(cells, ()))
            if _complete(_columns(header)):
                return number, delimiter, header
    if not text.strip():
        raise UserError("The file is empty.")
    first = next(_lines(text.lstrip())).strip()
    raise UserError(f"{_NEEDS} It begins {first[:80]!r}.")


def _json_lines(text: str) -> Iterator[Record]:
    for number, line in enumerate(_lines(text), 1):
        if line.strip():
            try:
                yield number, _named(parse_json(line))
            except UserError as error:
                yield number, str(error)


def _is_json_lines(text: str) -> bool:
    """Whether the second line starts another object, rather than the first one's list."""
    first, second, *_ = *islice(filter(None, map(str.strip, _lines(text))), 2), ""
    return second.startswith("{") and not first.endswith("[")


def _json_document(document: Any) -> Iterator[Record]:
    if isinstance(document, dict):
        document = _rows_of(document)
    return enumerate(map(_named, document), 1)


def _rows_of(document: dict[str, Any]) -> Iterable[Any]:
    """A table stored by column, as pandas does by default, a list under one key, or one row."""
    if is_match(document):
        return [document]
    if _complete(_columns(tuple(document))):
        columns = {k: dict(enumerate(v)) if isinstance(v, list) else v for k, v in document.items()}
        if not all(isinstance(column, dict) for column in columns.values()):
            return [document]
        rows = dict.fromkeys(row for column in columns.values() for row in column)
        return ({name: column.get(row) for name, column in columns.items()} for row in rows)
    lists = [v for v in document.values() if isinstance(v, list) and v and isinstance(v[0], dict)]
    if len(lists) != 1:
        raise UserError(f"This JSON holds no one list of judgments. {_NEEDS}")
    return lists[0]


def _named(value: Any) -> dict[str, Any] | str:
    if not isinstance(value, dict):
        return "It is not an object with named values."
    if is_match(value):
        return bedd_record(value)
    columns, values = _columns(tuple(value)), list(value.values())
    return {name: values[i] for name, i in columns.items()} if _complete(columns) else _NEEDS


def _parquet(path: Path) -> Iterator[Record]:
    import pyarrow as pa
    from pyarrow import parquet

    try:
        with parquet.ParquetFile(path) as file:
            header = tuple(file.schema_arrow.names)
            columns = _columns(header)
            if not _complete(columns):
                raise UserError(f"{_NEEDS} It has: {', '.join(header)[:200]}.")
            wanted = [header[place] for place in columns.values()]
            _check_parquet_size(file.metadata, wanted)
            batches = file.iter_batches(1_000, columns=wanted)
            rows = (
                row for batch in batches for row in batch.rename_columns(list(columns)).to_pylist()
            )
            yield from enumerate(rows, 1)
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise UserError(f"The Parquet file is damaged: {str(error).splitlines()[0]}") from None


def _check_parquet_size(metadata: Any, wanted: list[str]) -> None:
    """Its size on disk says little about what it unpacks to."""
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    chunks = (group.column(i) for group in groups for i in range(group.num_columns))
    size = sum(
        c.total_uncompressed_size for c in chunks if c.path_in_schema.split(".")[0] in wanted
    )
    if metadata.num_rows > MAX_ROWS or size > MAX_BYTES:
        raise UserError(TOO_MANY)

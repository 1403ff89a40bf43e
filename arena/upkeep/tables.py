"""Any model's rows to and from a Parquet file, the same whichever database holds them."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pyarrow as pa
from django.db import DatabaseError, connection, connections, models
from django.db.models.functions import Cast
from pyarrow import parquet

from worlds.errors import UserError

Table = type[models.Model]
Column = models.Field

VALUES_A_STATEMENT = 30_000  # SQLite takes 32,766
ROWS_A_GROUP = 10_000
WIDE_ROWS_A_GROUP = 100
_TYPES = (
    (models.BooleanField, pa.bool_()),
    (models.IntegerField, pa.int64()),
    (models.FloatField, pa.float64()),
    (models.BinaryField, pa.large_binary()),
    (models.DateTimeField, pa.timestamp("us", "UTC")),
)
_TEXT = (models.CharField, models.TextField, models.FileField, models.JSONField)


def write_table(table: Table, path: Path, advance: Callable[[int], None]) -> int:
    """Give the number of rows."""
    columns = _columns(table)
    schema = pa.schema((column.column, _arrow_type(column)) for column in columns)
    # JSON stays text, which is quicker and keeps JSON's null apart from SQL's.
    read = [
        Cast(each.attname, models.TextField())
        if isinstance(each, models.JSONField)
        else models.F(each.attname)
        for each in columns
    ]
    at_once, written = _rows_at_once(columns), 0
    rows = table._base_manager.order_by("pk").values_list(*read).iterator(at_once)
    with parquet.ParquetWriter(path, schema, compression="zstd") as writer:
        while group := list(islice(rows, at_once)):
            values = map(_for_arrow, columns, zip(*group, strict=True))
            writer.write_table(pa.table(list(values), schema))
            written += len(group)
            advance(len(group))
    return written


def load_table(table: Table, path: Path, advance: Callable[[int], None]) -> None:
    """Add the rows as they are: no default, signal or automatic date touches them."""
    columns, quote = _columns(table), connection.ops.quote_name
    names = ", ".join(quote(str(column.column)) for column in columns)
    slots = f"({', '.join(['%s'] * len(columns))})"
    for rows in _statements(columns, path):
        insert = f"INSERT INTO {quote(table._meta.db_table)} ({names}) VALUES "
        try:
            with connection.cursor() as cursor:
                cursor.execute(insert + ", ".join([slots] * len(rows)), [*chain(*rows)])
        except (DatabaseError, ValueError) as error:  # PostgreSQL is stricter about text
            cause = str(error).splitlines()[0]
            raise UserError(f"The database refused a row of {path.stem}: {cause}") from error
        advance(len(rows))


def _statements(columns: list[Column], path: Path) -> Iterator[list[tuple[Any, ...]]]:
    with parquet.ParquetFile(path) as file:
        for number in range(file.num_row_groups):
            group = file.read_row_group(number, use_threads=False)
            values = (_for_database(each, group[each.column].to_pylist()) for each in columns)
            rows = zip(*values, strict=True)
            while some := list(islice(rows, VALUES_A_STATEMENT // len(columns))):
                yield some


def _columns(table: Table) -> list[Column]:
    return [each for each in table._meta.local_fields if each.concrete and not each.generated]


def _rows_at_once(columns: list[Column]) -> int:
    """An episode's actions or features can be a megabyte a row."""
    wide = any(isinstance(column, models.BinaryField) for column in columns)
    return WIDE_ROWS_A_GROUP if wide else ROWS_A_GROUP


def _plain(column: Column) -> Column:
    """The field whose values a relation's column holds."""
    return _plain(column.target_field) if isinstance(column, models.ForeignKey) else column


def _arrow_type(column: Column) -> pa.DataType:
    kinds = (kind for field, kind in _TYPES if isinstance(_plain(column), field))
    return next(kinds, pa.large_string())


def _spelt(column: Column) -> bool:
    """Whether it is kept as text without being text, like a UUID, a date or a duration."""
    return _arrow_type(column) == pa.large_string() and not isinstance(_plain(column), _TEXT)


def _for_arrow(column: Column, values: Sequence[Any]) -> Sequence[Any]:
    return [None if each is None else str(each) for each in values] if _spelt(column) else values


def _for_database(column: Column, values: list[Any]) -> list[Any]:
    database = connections["default"]  # the proxy would be looked up for every value
    if _spelt(column):
        return [column.get_db_prep_save(column.to_python(each), database) for each in values]
    if isinstance(column, models.DateTimeField):
        return list(map(database.ops.adapt_datetimefield_value, values))
    return values

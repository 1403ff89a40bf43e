"""Model rows read and written without the ORM's query builder, as SQL that both databases take.

Building a query costs the ORM, `raw()` too, many times what the database needs to run it.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import islice
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Field, Model

from raters.serving.round_trips import Read, Write

Row = TypeVar("Row", bound=Model)
ROWS_A_STATEMENT = 500
_BULKY = ("seeds", "instructions", "consent")  # of a study; read if and when they are used


def select(model: type[Row], clause: str, parameters: Sequence[Any]) -> list[Row]:
    """Rows of the model's table, which `clause` knows as t."""
    found = select_joined({"t": model}, f"{model._meta.db_table} t {clause}", parameters)
    return [row for [row] in found]


def select_joined(
    models: dict[str, type[Model]], source: str, parameters: Sequence[Any]
) -> list[list[Any]]:
    """An object of each model, or None, for each row. `source` gives them these aliases."""
    listed = ", ".join(_columns(model, alias) for alias, model in models.items())
    rows: list[list[Any]] = []
    made: dict[tuple[str, Any], Model] = {}
    for values in map(iter, run(Read(f"SELECT {listed} FROM {source}"), parameters)):
        rows.append([])
        for alias, model in models.items():
            own = list(islice(values, len(_fields(model))))
            if own[0] is not None and (alias, own[0]) not in made:  # the first is its key
                made[alias, own[0]] = _instance(model, own)
            rows[-1].append(made.get((alias, own[0])))
    return rows


def insert(row: Row) -> Row:
    """The row is not told its id, which would cost a round trip."""
    fields = [field for field in _fields(type(row)) if not field.primary_key]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    sql = f"INSERT INTO {row._meta.db_table} ({columns}) VALUES ({slots(fields)})"
    run(Write(sql), _values(row, fields))
    return row


def insert_many(template: Model, names: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Rows of ready values for the fields `names`, the others as in `template`.

    A row that is there already is passed over. Making model objects would take ten times as long.
    """
    fields = {field.attname: field for field in _fields(type(template)) if not field.primary_key}
    others = [field for name, field in fields.items() if name not in names]
    columns = [f'"{field.column}"' for field in (*map(fields.__getitem__, names), *others)]
    start = f"INSERT INTO {template._meta.db_table} ({', '.join(columns)}) VALUES"
    shared, rows = _values(template, others), iter(rows)
    while batch := list(islice(rows, ROWS_A_STATEMENT)):
        places = ", ".join([f"({slots(columns)})"] * len(batch))
        values = [value for row in batch for value in (*row, *shared)]
        run(f"{start} {places} ON CONFLICT DO NOTHING", values)


def update(row: Model, *names: str) -> None:
    fields = [field for field in _fields(type(row)) if field.name in names]
    assert len(fields) == len(names)
    changes = ", ".join(f'"{field.column}" = %s' for field in fields)
    sql = f"UPDATE {row._meta.db_table} SET {changes} WHERE id = %s"
    run(Write(sql), [*_values(row, fields), row.pk])


def run(sql: str, parameters: Sequence[Any]) -> list[Any]:
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        cursor.execute(sql, parameters)
        return cursor.fetchall() if cursor.description else []


def slots(values: Sequence[object]) -> str:
    return ", ".join(["%s"] * len(values))


def _instance(model: type[Row], values: list[Any]) -> Row:
    connection = connections[DEFAULT_DB_ALIAS]
    for place, convert, column in _converters(model, connection.vendor):
        values[place] = convert(values[place], column, connection)
    return model.from_db(DEFAULT_DB_ALIAS, [field.attname for field in _fields(model)], values)


@cache
def _converters(model: type[Model], vendor: str) -> list[Any]:
    connection = connections[DEFAULT_DB_ALIAS]
    return [
        (place, convert, field.cached_col)
        for place, field in enumerate(_fields(model))
        for convert in connection.ops.get_db_converters(field.cached_col)
        + field.cached_col.get_db_converters(connection)
    ]


@cache
def _columns(model: type[Model], alias: str) -> str:
    return ", ".join(f'{alias}."{field.column}"' for field in _fields(model))


@cache
def _fields(model: type[Model]) -> list["Field[Any, Any]"]:
    return [field for field in model._meta.fields if field.name not in _BULKY]


def _values(row: Model, fields: Iterable["Field[Any, Any]"]) -> list[Any]:
    connection = connections[DEFAULT_DB_ALIAS]
    return [field.get_db_prep_save(getattr(row, field.attname), connection) for field in fields]

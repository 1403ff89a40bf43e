"""The statements that every judgment runs, as SQL that both databases take.

Building a query costs the ORM, `raw()` too, many times what the database needs to run it,
and most of that would be spent holding the study's lock. Everything rarer uses the ORM.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import islice
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Field, Model

from raters.models import Assignment, Enrolment, Pair, Study
from raters.serving.round_trips import Read, Write

Row = TypeVar("Row", bound=Model)
ROWS_A_STATEMENT = 500
_BULKY = ("seeds", "instructions", "consent")  # of a study; read if and when they are used


def lock_study(study_id: int) -> Study:
    # SQLite has one writer at a time anyway.
    lock = "FOR NO KEY UPDATE" if connections[DEFAULT_DB_ALIAS].vendor == "postgresql" else ""
    for study in select(Study, f"WHERE t.id = %s {lock}", [study_id]):
        return study
    raise Study.DoesNotExist


def find_enrolment(study_key: str, user_id: int | None, pseudonym: str | None) -> Enrolment | None:
    """An account holder's, or with no `user_id` a guest's."""
    joins = "JOIN raters_study s ON s.id = t.study_id JOIN raters_rater r ON r.id = t.rater_id"
    found = select(
        Enrolment,
        f"{joins} WHERE s.key = %s AND {_visitor(user_id)}",
        [study_key, user_id or pseudonym],
    )
    return found[0] if found else None


def shown_video(token: str, side: str, user_id: int | None, pseudonym: str | None) -> str:
    """The stored name of the video on one side of this visitor's assignment, or else ""."""
    found = _run(
        f"""SELECT v.video FROM raters_assignment a
        JOIN raters_enrolment e ON e.id = a.enrolment_id
        JOIN raters_rater r ON r.id = e.rater_id
        JOIN raters_pair p ON p.id = a.pair_id
        JOIN trajectories_episode v
            ON v.id = CASE WHEN a.swapped = %s THEN p.episode_a_id ELSE p.episode_b_id END
        WHERE a.token = %s AND {_visitor(user_id)}""",
        [side == "right", token, user_id or pseudonym],
    )
    return found[0][0] if found else ""


def reload_enrolment(enrolment: Enrolment) -> Enrolment:
    """As it now stands, with its rater."""
    return select(Enrolment, "WHERE t.id = %s", [enrolment.pk], "rater")[0]


def own_assignments(enrolment: Enrolment, tokens: Sequence[str]) -> list[Assignment]:
    """The rater's unanswered assignments and those of these tokens, with pairs, oldest first."""
    unanswered = "WHERE t.enrolment_id = %s AND t.expires_at IS NOT NULL"
    found = select(Assignment, unanswered, [enrolment.pk], "pair")
    if others := list(set(tokens) - {assignment.token for assignment in found}):
        named = select(Assignment, f"WHERE t.token IN ({_slots(others)})", others, "pair")
        found += [assignment for assignment in named if assignment.enrolment_id == enrolment.pk]
    return sorted(found, key=lambda assignment: (assignment.leased_at, assignment.pk))


def next_unseen(enrolment: Enrolment, matchup: tuple[int, int] | None = None) -> Pair | None:
    """The first wanted pair that this rater has not been given, of one matchup or of any."""
    order = "ORDER BY t.priority DESC, t.turn"
    if matchup:
        order = "AND t.policy_a_id = %s AND t.policy_b_id = %s ORDER BY t.turn"
    # As a scalar subquery it is one index probe a pair. Given NOT EXISTS, PostgreSQL may instead
    # read all that the rater ever answered.
    seen = (
        "SELECT 1 FROM raters_assignment a WHERE a.enrolment_id = %s AND a.pair_id = t.id LIMIT 1"
    )
    found = select(
        Pair,
        f"WHERE t.study_id = %s AND t.wanted AND ({seen}) IS NULL {order} LIMIT 1",
        [enrolment.study_id, enrolment.pk, *(matchup or ())],
    )
    return found[0] if found else None


def insert(row: Row) -> Row:
    sql, values = _insertion(row)
    [(row.pk,)] = _run(Read(f"{sql} RETURNING id"), values)
    row._state.adding = False
    return row


def append(row: Model) -> None:
    """Insert a row whose id is not needed."""
    sql, values = _insertion(row)
    _run(Write(sql), values)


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
        slots = ", ".join([f"({_slots(columns)})"] * len(batch))
        values = [value for row in batch for value in (*row, *shared)]
        _run(f"{start} {slots} ON CONFLICT DO NOTHING", values)


def update(row: Model, *names: str) -> None:
    fields = [field for field in _fields(type(row)) if field.name in names]
    assert len(fields) == len(names)
    changes = ", ".join(f'"{field.column}" = %s' for field in fields)
    sql = f"UPDATE {row._meta.db_table} SET {changes} WHERE id = %s"
    _run(Write(sql), [*_values(row, fields), row.pk])


def _insertion(row: Model) -> tuple[str, list[Any]]:
    fields = [field for field in _fields(type(row)) if not field.primary_key]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    sql = f"INSERT INTO {row._meta.db_table} ({columns}) VALUES ({_slots(fields)})"
    return sql, _values(row, fields)


def _visitor(user_id: int | None) -> str:
    return "r.user_id = %s" if user_id else "r.pseudonym = %s AND r.user_id IS NULL"


def select(model: type[Row], clause: str, parameters: Sequence[Any], along: str = "") -> list[Row]:
    """Rows of the model's table, which `clause` knows as t, each with its foreign key `along`."""
    connection = connections[DEFAULT_DB_ALIAS]
    sql, converters = _reader(model, along, connection.vendor)
    rows, own = [], len(_fields(model))
    for values in map(list, _run(Read(f"{sql} {clause}"), parameters)):
        for place, convert, column in converters:
            values[place] = convert(values[place], column, connection)
        rows.append(_row(model, values[:own]))
        if along:
            setattr(rows[-1], along, _row(_related(model, along), values[own:]))
    return rows


@cache
def _reader(model: type[Model], along: str, vendor: str) -> tuple[str, list[Any]]:
    """The start of a SELECT, and Django's converters for the values that it gives."""
    connection, tables = connections[DEFAULT_DB_ALIAS], f"{model._meta.db_table} t"
    columns = [field.get_col("t") for field in _fields(model)]
    if along:
        tables += f" JOIN {_related(model, along)._meta.db_table} o ON o.id = t.{along}_id"
        columns += [field.get_col("o") for field in _fields(_related(model, along))]
    converters = [
        (place, convert, column)
        for place, column in enumerate(columns)
        for convert in connection.ops.get_db_converters(column)
        + column.get_db_converters(connection)
    ]
    listed = ", ".join(f'{column.alias}."{column.target.column}"' for column in columns)
    return f"SELECT {listed} FROM {tables}", converters


def _related(model: type[Model], name: str) -> Any:
    return model._meta.get_field(name).related_model


def _row(model: type[Row], values: list[Any]) -> Row:
    return model.from_db(DEFAULT_DB_ALIAS, [field.attname for field in _fields(model)], values)


@cache
def _fields(model: type[Model]) -> list["Field[Any, Any]"]:
    return [field for field in model._meta.fields if field.name not in _BULKY]


def _values(row: Model, fields: Iterable["Field[Any, Any]"]) -> list[Any]:
    connection = connections[DEFAULT_DB_ALIAS]
    return [field.get_db_prep_save(getattr(row, field.attname), connection) for field in fields]


def _run(sql: str, parameters: Sequence[Any]) -> list[Any]:
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        cursor.execute(sql, parameters)
        return cursor.fetchall() if cursor.description else []


def _slots(values: Sequence[object]) -> str:
    return ", ".join(["%s"] * len(values))

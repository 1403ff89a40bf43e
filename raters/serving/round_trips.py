"""Fewer round trips to PostgreSQL while a study's lock is held.

Each one waits for the network, and on a busy machine for two processes to be given a core. That,
and not the work, is what limits the answers a study can take in a second.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, cast

from django.db import connection


class Write(str):
    """A statement whose result nobody reads."""


class Read(str):
    """A statement with parameters, on an ordinary cursor, which writes may be put in front of."""


@contextmanager
def writes_in_company() -> Iterator[None]:
    """Inside a transaction, hold each `Write` until another kind of statement, or the end."""
    if connection.vendor != "postgresql":
        yield
        return
    from django.db.backends.postgresql.psycopg_any import is_psycopg3

    waiting: list[str] = []

    def take() -> str:
        writes, waiting[:] = ";".join(waiting), []
        return writes

    def flush() -> None:
        if waiting:
            with connection.cursor() as cursor:
                cursor.execute(take())

    def send(execute: Callable[..., Any], sql: str, values: Any, many: bool, context: Any) -> Any:
        if isinstance(sql, Write):
            return waiting.append(cast(Any, connection.ops).compose_sql(sql, values))
        if not (waiting and isinstance(sql, Read)):
            flush()
            return execute(sql, values, many, context)
        execute(f"{take().replace('%', '%%')};{sql}", values, many, context)
        # Django prefers psycopg 3 if it finds it, and that starts at the first statement's result.
        while is_psycopg3 and context["cursor"].nextset():
            pass

    with connection.execute_wrapper(send):
        yield
    flush()

"""The database's tables as its migrations have left them, which may be behind the code."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from arena.upkeep.tables import Table
from worlds.errors import UserError

Migrations = set[tuple[str, str]]  # app and name


def applied_migrations() -> Migrations:
    loader = MigrationLoader(connection)
    return {key for key in loader.applied_migrations if key[0] in loader.migrated_apps}


def tables_after(migrations: Migrations, of_what: str) -> list[Table]:
    loader = MigrationLoader(None)
    if unknown := migrations - set(loader.graph.nodes):
        raise UserError(
            f"{of_what} is from a newer version, which has the migration {'.'.join(min(unknown))}. "
            "Upgrade Basalt Arena first."
        )
    every = loader.project_state(sorted(migrations)).apps.get_models(include_auto_created=True)
    return [table for table in every if table._meta.managed and not table._meta.proxy]


def remake_tables(migrations: Migrations) -> None:
    """Give the database exactly these migrations. Call it only where no row matters."""
    applied = applied_migrations()
    if applied - migrations:  # not every migration can be undone
        names = [table._meta.db_table for table in tables_after(applied, "The database")]
        with connection.schema_editor() as editor:
            for name in (*names, "django_migrations"):
                editor.execute(editor.sql_delete_table % {"table": editor.quote_name(name)})
    executor = MigrationExecutor(connection)
    latest = executor.loader.graph.leaf_nodes()
    plan = executor.migration_plan(latest)
    wanted = [step for step in plan if (step[0].app_label, step[0].name) in migrations]
    executor.migrate(latest, wanted)


@contextmanager
def one_moment() -> Iterator[None]:
    """Reads see the database as it was at the first of them, and hold up no writer.

    Django's own transactions take SQLite's write lock, which would stop every rater.
    """
    strictness = "" if connection.vendor == "sqlite" else " ISOLATION LEVEL REPEATABLE READ"
    with connection.cursor() as cursor:
        cursor.execute(f"BEGIN{strictness}")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")

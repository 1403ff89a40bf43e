"""Which stored files the database names, found from the models so that no new one is missed."""

import re
from collections.abc import Iterable

from django.db.models import FileField, Model, QuerySet, TextField
from django.db.models.functions import Cast

from jobs.models import Job

# As `trajectories.files.stored` makes them.
RANDOM_NAME = re.compile(r"[\w-]+/[0-9a-f]{2}/[0-9a-f]{32}(?:\.\w+)?")


def names_in_file_fields(tables: Iterable[type[Model]]) -> set[str]:
    names: set[str] = set()
    for table in tables:
        for field in table._meta.local_fields:
            if isinstance(field, FileField):
                names.update(table._base_manager.values_list(field.name, flat=True).iterator())
    return names - {"", None}


def names_in_jobs(jobs: QuerySet[Job]) -> set[str]:
    """Those that stand anywhere in the jobs' settings or results."""
    names: set[str] = set()
    for field in ("settings", "result"):
        texts = jobs.annotate(text=Cast(field, TextField())).filter(text__contains="/")
        for text in texts.values_list("text", flat=True).iterator(100):
            names.update(RANDOM_NAME.findall(text))
    return names

"""Repairs: mending the name or text of a task or policy that was typed in."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from trajectories.models import Policy, Task
from worlds.tasks import TASKS


@admin.register(Task)
class TaskAdmin(admin.ModelAdmin):
    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return Task.objects.exclude(name__in=TASKS)


@admin.register(Policy)
class PolicyAdmin(admin.ModelAdmin):
    fields = ["name", "world", "description"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return Policy.objects.filter(kind=Policy.Kind.EXTERNAL)

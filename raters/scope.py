"""Which judgments a leaderboard or an export is about."""

from argparse import ArgumentParser
from dataclasses import dataclass, replace

from django.db.models import Exists, OuterRef, QuerySet

from raters.models import Judgment, Study, counted_judgments
from raters.studies import find_study
from trajectories.catalogue import find_task, known_world
from trajectories.models import Task
from worlds.errors import UserError
from worlds.tasks import WORLDS


@dataclass(frozen=True)
class Scope:
    """People's judgments or simulated ones, never both."""

    study: Study | None = None
    task: Task | None = None
    world: str = ""
    simulated: bool = False

    def judgments(self, *, unsure: bool = False) -> QuerySet[Judgment]:
        judgments = counted_judgments(self.study, simulated=self.simulated, unsure=unsure)
        if self.world and not self.study:
            judgments = judgments.filter(study__in=Study.objects.filter(world=self.world))
        return judgments.filter(task=self.task) if self.task else judgments

    def in_one_world(self) -> "Scope":
        """Itself, or if it names no world, the part of it in the newest judged study's world."""
        if self.world:
            return self
        judged = Study.objects.filter(Exists(self.judgments().filter(study=OuterRef("pk"))))
        newest = judged.order_by("pk").values_list("world", flat=True).last()
        return replace(self, world=newest or "")

    def __str__(self) -> str:
        parts = (
            f"study {self.study}" if self.study else "all studies",
            self.task or (self.study and self.study.task),
            self.world and f"{self.world} world",
            "simulated raters" if self.simulated else "people's judgments",
        )
        return ", ".join(str(part) for part in parts if part)


def find_scope(study: str = "", task: str = "", world: str = "", simulated: bool = False) -> Scope:
    """By names. Simulated judgments are chosen when asked for, or when there are no others."""
    scope = Scope(None, find_task(task) if task else None, world and known_world(world), simulated)
    if study:
        found = find_study(study)
        if world and world != found.world:
            raise UserError(f"The study {found.name!r} is in the {found.world} world, not {world}.")
        if simulated and not found.simulated:
            raise UserError(f"The study {found.name!r} holds people's judgments, none simulated.")
        return replace(scope, study=found, world=found.world, simulated=found.simulated)
    rehearsal = replace(scope, simulated=True)
    if not simulated and not scope.judgments().exists() and rehearsal.judgments().exists():
        return rehearsal
    return scope


def add_scope_arguments(parser: ArgumentParser) -> None:
    """The arguments of `find_scope`, for a command."""
    parser.add_argument("--study", default="", help="Its name. Without it, all studies.")
    parser.add_argument("--task", default="", help="Only this task's judgments.")
    parser.add_argument("--world", default="", help=" or ".join(WORLDS))
    parser.add_argument(
        "--simulated", action="store_true", help="Simulated raters' judgments instead of people's."
    )

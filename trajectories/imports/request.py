"""What an import is asked to do. The command, the console and the API all fill in this record."""

from dataclasses import dataclass

from django.conf import settings

from trajectories.catalogue import clean_name, find_task, known_world
from trajectories.models import MAX_TEXT
from worlds.errors import UserError

TEXT_LIMITS = {"goal": MAX_TEXT, "source": 500, "licence": 200}  # the columns' widths


@dataclass(frozen=True)
class ImportRequest:
    paths: list[str]
    task: str = ""  # empty: from each video's folder, as in BASALT's layout
    policy: str = ""  # likewise
    world: str = "minerl"
    goal: str = ""  # puts the task on record if it is new
    source: str = ""
    licence: str = ""
    seed: int | None = None  # None: from each file's name, if that has one
    ending: str = ""  # for an episode whose actions do not show it
    limit: int | None = None  # new episodes
    copy: bool = False  # encode demonstrations now, instead of registering them in place

    @property
    def in_place(self) -> bool:
        return settings.IMPORT_IN_PLACE and not self.copy

    def check(self) -> None:
        """Refuse what is wrong whatever the files hold."""
        if not all(path.strip() for path in self.paths):
            raise UserError("A path is empty.")
        known_world(self.world)
        if self.policy:
            clean_name(self.policy, "policy")
        if self.goal:
            clean_name(self.task, "task")
        elif self.task:
            try:
                find_task(self.task)
            except UserError as error:
                raise UserError(f"{error} To add a new one, give its goal (--goal).") from None
        if self.limit is not None and self.limit < 1:
            raise UserError("The limit must be at least 1.")
        if self.seed is not None and abs(self.seed) >= 2**63:
            raise UserError("A seed must fit in 64 bits.")
        for name, most in TEXT_LIMITS.items():
            if len(getattr(self, name)) > most:
                raise UserError(f"The {name} may be at most {most:,} characters.")

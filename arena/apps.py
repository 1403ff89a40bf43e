from django.apps import AppConfig

from jobs.kinds import register


class ArenaConfig(AppConfig):
    name = "arena"

    def ready(self) -> None:
        register("showcase", "arena.showcase.run_showcase", title="The whole loop", queue="train")

from django.apps import AppConfig

from jobs.kinds import register


class ArenaConfig(AppConfig):
    name = "arena"

    def ready(self) -> None:
        from arena.security.audit import record_command
        from jobs.commands import performed

        performed.connect(record_command)
        register("showcase", "arena.showcase.run_showcase", title="The whole loop", queue="train")

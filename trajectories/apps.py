from django.apps import AppConfig
from django.db.models.signals import post_migrate

from jobs.kinds import register


class TrajectoriesConfig(AppConfig):
    name = "trajectories"

    def ready(self) -> None:
        from trajectories.catalogue import record_built_ins

        post_migrate.connect(record_built_ins, sender=self)
        register(
            "rollout",
            "trajectories.rollouts.play_episode",
            title="Rollout",
            queue="rollout",
            watchable=True,
        )
        register(
            "encode",
            "trajectories.footage.encode_episode",
            title="Video",
            queue="rollout",
            on_failure="trajectories.footage.note_failure",
        )
        register("import_episodes", "trajectories.imports.runs.work", title="Episode import")
        register("stills", "trajectories.gallery.stills.replay_stills", title="Thumbnails")

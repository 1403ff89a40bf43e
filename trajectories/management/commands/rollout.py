from typing import Any

from django.core.management import CommandParser

from jobs.commands import ArenaCommand, progress_bar
from jobs.models import State
from trajectories.crashes import lost_episodes
from trajectories.files import address
from trajectories.rollouts import launch_batch
from worlds.errors import UserError
from worlds.seeds import parse_seeds


class Command(ArenaCommand):
    help = "Play every policy on every seed, and store the episodes with their videos."
    queueable = True

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--task", required=True, help="Such as FindCave, or MineRL's id.")
        parser.add_argument("--policy", required=True, nargs="+", action="extend")
        parser.add_argument("--seeds", required=True, help="Such as 1-20 or 3,5,8.")
        parser.add_argument(
            "--say", default="", help="What learned policies should do, such as 'look around'."
        )
        parser.add_argument("--world", default="voxel", help="voxel or minerl.")
        parser.add_argument(
            "--any-world", action="store_true", help="Allow a policy made for the other world."
        )

    def perform(self, **options: Any) -> dict[str, Any]:
        with progress_bar(hidden=self.queued) as watcher:
            batch = launch_batch(
                options["task"],
                options["policy"],
                parse_seeds(options["seeds"]),
                world=options["world"],
                queue=self.queued,
                watcher=watcher,
                any_world=options["any_world"],
                say=options["say"],
            )
        stopped = batch.jobs.filter(state__in=[State.FAILED, State.CANCELLED])
        crashed = lost_episodes(batch).count()
        # The real game loses an episode now and then, which should not fail the rest.
        tolerated = crashed == stopped.count() and batch.episodes.exists()
        if not self.queued and not tolerated and (first := stopped.first()):
            raise UserError(
                f"{stopped.count()} of {batch.jobs.count()} episodes of batch {batch.pk} were not "
                f"made. {first.error or 'It was cancelled.'}"
            )
        episodes = [
            {
                "id": episode.pk,
                "policy": episode.policy.name,
                "seed": episode.seed,
                "steps": episode.steps,
                "ending": episode.ending,
                "success": episode.success,
                "video": address(episode.video),
            }
            for episode in batch.episodes.select_related("policy").order_by("seed", "policy")
        ]
        return {"batch": batch.pk, "episodes": episodes, "crashed": crashed}

    def describe(self, result: dict[str, Any]) -> str:
        if self.queued:
            return f"Queued batch {result['batch']}. The console's Batches page follows it."
        lines = [
            "{policy:<12} seed {seed:<6} {steps:>6} steps  {ending:<10}  {video}".format(**episode)
            for episode in result["episodes"]
        ]
        if result["crashed"]:
            lines.append(
                f"{result['crashed']} more crashed on every try. The batch's page says why."
            )
        return "\n".join([*lines, f"Batch {result['batch']} is done."])

from typing import Any

from django.core.management import CommandParser

from jobs.commands import ArenaCommand
from trajectories.imports.description import describe_episodes, strongest_pairs


class Command(ArenaCommand):
    help = "Key frequencies, their correlations, camera moves and lengths of a task's episodes."
    audited = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--task", required=True)
        parser.add_argument("--policy", default="", help="Only this policy's episodes.")
        parser.add_argument("--world", default="", help="Needed if the task has both worlds.")

    def perform(self, **options: Any) -> dict[str, Any]:
        return describe_episodes(options["task"], options["policy"], options["world"])

    def describe(self, result: dict[str, Any]) -> str:
        lengths, steps = result["lengths"], result["steps"]
        lines = [
            f"Episodes of {result['task']} in {result['world']}: {result['episodes']:,} "
            f"({result['incomplete']:,} incomplete)",
            f"Steps: shortest {lengths['shortest']:,}, median {lengths['median']:,.0f}, "
            f"longest {lengths['longest']:,}",
            "Endings: " + ", ".join(f"{name} {n:,}" for name, n in result["endings"].items()),
        ]
        if not steps:
            return "\n".join([*lines, "None of them has actions."])
        lines.append(f"\nKeys held, of {steps:,} steps with actions")
        held = {**result["presses"], "(nothing)": result["idle_steps"]}
        for key, count in sorted(held.items(), key=lambda item: -item[1]):
            if count:
                lines.append(f"  {key:<10}{count:>12,}{count / steps:>8.1%}")
        lines.append("\nStrongest correlations")
        for first, second, value in strongest_pairs(result["correlations"]):
            lines.append(f"  {first:<10}{second:<10}{value:>+6.2f}")
        lines.append("\nCamera, in degrees a step")
        for axis, moves in result["camera"].items():
            lines.append(f"  {axis:<10}mean {moves['mean']:.2f}, largest {moves['largest']:.1f}")
        return "\n".join(lines)

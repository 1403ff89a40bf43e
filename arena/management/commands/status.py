from typing import Any

from arena.status import status
from jobs.commands import ArenaCommand


class Command(ArenaCommand):
    help = "Count the jobs, live workers, episodes and judgments."
    audited = False

    def perform(self, **options: Any) -> dict[str, Any]:
        return status()

    def describe(self, result: dict[str, Any]) -> str:
        jobs = ", ".join(f"{count:,} {state}" for state, count in result["jobs"].items())
        workers = ", ".join(f"{count} on {queue}" for queue, count in result["workers"].items())
        return (
            f"jobs:      {jobs}\n"
            f"workers:   {workers or 'none'}\n"
            f"episodes:  {result['episodes']:,}\n"
            f"judgments: {result['judgments']:,} ({result['simulated_judgments']:,} simulated)"
        )

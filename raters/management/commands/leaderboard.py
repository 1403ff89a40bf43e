from dataclasses import asdict
from typing import Any

from django.core.management import CommandParser

from jobs.commands import ArenaCommand
from raters.scope import add_scope_arguments, find_scope
from raters.standings import leaderboard


class Command(ArenaCommand):
    help = "Rank the policies by the judgments of one world, with intervals."
    audited = False

    def add_arguments(self, parser: CommandParser) -> None:
        add_scope_arguments(parser)
        parser.add_argument("--plain", action="store_true", help="Treat every rater alike.")

    def perform(self, **options: Any) -> dict[str, Any]:
        scope = find_scope(*(options[name] for name in ("study", "task", "world", "simulated")))
        scope = scope.in_one_world()
        return {"scope": str(scope), **asdict(leaderboard(scope, plain=options["plain"]))}

    def describe(self, result: dict[str, Any]) -> str:
        if not result["standings"]:
            return f"No judgment compares two policies yet ({result['scope']})."
        width = max(6, *(len(row["policy"]) for row in result["standings"]))
        lines = [
            f"{result['judgments']:,} judgments ({result['scope']})",
            f"rank  {'policy':{width}}   score      95% interval  could be  TrueSkill  overall",
        ]
        for rank, row in enumerate(result["standings"], 1):
            ranks = "-".join(map(str, sorted({row["best_rank"], row["worst_rank"]})))
            overall = "" if row["overall"] is None else f"{row['overall']:+.2f}"
            lines.append(
                f"{rank:4}  {row['policy']:{width}}  {row['score']:+6.2f}  "
                f"{row['low']:+6.2f} to {row['high']:+6.2f}  {ranks:>8}  "
                f"{row['trueskill']:9.1f}  {overall:>7}"
            )
        return "\n".join([*lines, *result["notes"]])

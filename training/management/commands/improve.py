from dataclasses import fields
from typing import Any

from django.core.management import CommandParser

from jobs.commands import ArenaCommand, progress_bar
from raters.simulation import TEACHERS
from training.rounds.foreground import see_through
from training.rounds.models import Improvement
from training.rounds.report import MARKS
from training.rounds.standing import Standing, summary_of
from training.rounds.starting import JUDGMENTS, Plan, start_improvement
from worlds.seeds import run_seed


class Command(ArenaCommand):
    help = (
        "Run rounds of rolling out, rating, refitting and tuning. A tuned policy becomes the "
        "champion only by winning a blind duel on fresh seeds."
    )
    queueable = resumable = True

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("--study", required=True, help="Whose raters do the teaching.")
        add("--policy", required=True, help="The first champion.")
        add("--rounds", type=int, default=1)
        add("--judgments", type=int, default=JUDGMENTS, help="That each round waits for.")
        add("--simulate", default="", metavar="KIND", help=f"Of rater: {', '.join(TEACHERS)}.")
        add("--rated-seeds", type=int, help="How many each round rolls out for rating.")
        add("--duel-seeds", type=int, help="How many each duel may use.")
        add("--steps", type=int, help="New ones in each tuning. With 0, stored episodes alone.")
        add("--seed", type=run_seed, default=0)

    def perform(self, **options: Any) -> dict[str, Any]:
        plan = Plan(**{field.name: options[field.name] for field in fields(Plan)})
        started = start_improvement(options["study"], options["policy"], plan, resume=self.resume)
        page = started.get_absolute_url()
        if self.queued:
            return _result(started, f"Queued as {str(started).lower()}. Follow it at {page}.")
        said: set[tuple[int, str]] = set()
        with progress_bar() as bar:

            def watch(standing: Standing) -> None:
                bar(standing.progress, standing.note)
                stage = standing.round.number, standing.round.stage
                if standing.awaited and stage not in said:
                    said.add(stage)
                    self.stderr.write(f"{standing.note} People rate while `serve` runs.", str)

            done = see_through(started, watch)
        return _result(done, f"{summary_of(done)}\nThe report is at {page}report/ in the console.")


def _result(improvement: Improvement, summary: str) -> dict[str, Any]:
    rounds = [
        {
            "number": round.number,
            "champion": round.champion.name,
            "challenger": round.challenger and round.challenger.name,
            "reward_model": round.reward_model and round.reward_model.name,
            "duel": round.duel and round.duel.name,
            "judgments": round.judgments,
            "promoted": round.outcome == round.Outcome.PROMOTED,
        }
        | {name: getattr(round, name) for name in MARKS}
        for round in improvement.rounds.exclude(outcome="")
    ]
    return {
        "improvement": improvement.pk,
        "policy": improvement.champion.name,
        "rounds": rounds,
        "simulated": bool(improvement.simulate),
        "report_sha256": improvement.report_sha256 or None,
        "summary": summary,
    }

from typing import Any

from django.core.management import CommandParser

from agent.manifest import PRESETS
from jobs.commands import ArenaCommand, progress_bar
from jobs.crew import cores
from training.ablation.columns import as_text
from training.ablation.forecast import forecast
from training.ablation.foreground import see_through
from training.ablation.models import runs_of
from training.ablation.plan import VARIANTS, Plan
from training.ablation.starting import checked_plan, start_ablation

_ASKED = (
    *("tasks", "variants", "seeds", "steps", "unseen", "videos"),
    *("episodes", "practice", "epochs", "preset"),
)


class Command(ArenaCommand):
    help = (
        "Set the three-level agent against agents that each lack one part, at equal steps. "
        "Finished runs are kept, so running it again or enlarging it pays only for what is new."
    )
    queueable = True

    def add_arguments(self, parser: CommandParser) -> None:
        add, usual = parser.add_argument, Plan()
        add("--task", dest="tasks", nargs="+", metavar="TASK[:MILESTONE][@STEPS]")
        add("--variant", dest="variants", nargs="+", help=f"Of: {', '.join(VARIANTS)}.")
        add("--seeds", help=f"Of cloning and training. By default {usual.seeds}.")
        add("--steps", type=int, help=f"Of each cell. By default {usual.steps:,}.")
        add("--unseen", metavar="SEEDS", help=f"To judge on. By default {usual.unseen}.")
        add("--videos", metavar="POLICY", help="Whose labelled videos to pre-train on.")
        add("--episodes", type=int, help=f"Demonstrations a task. By default {usual.episodes}.")
        add("--practice", type=int, help="Steps that the coach corrects, as in pretrain.")
        add("--epochs", type=float, help="Of cloning.")
        add("--preset", choices=PRESETS, help="The networks' size.")
        add("--afresh", action="store_true", help="Take over no run from earlier ablations.")
        add("--dry-run", action="store_true", help="Only say how long it would take.")

    def perform(self, **options: Any) -> dict[str, Any]:
        asked = {name: options[name] for name in _ASKED if options[name] is not None}
        plan = checked_plan(Plan(**asked), afresh=options["afresh"])
        left = forecast(plan, runs_of(plan))
        expected = left.sentence(1 if self.queued else cores())
        result = {
            "runs": left.runs,
            "kept": left.done,
            "expected_core_seconds": round(left.seconds),
        }
        if options["dry_run"]:
            return result | {"report": None, "summary": expected}
        self.stderr.write(expected, str)
        ablation = start_ablation(plan)
        page = ablation.get_absolute_url()
        summary = f"Queued as {str(ablation).lower()}. Follow it at {page} in the console."
        if not self.queued:
            with progress_bar() as bar:
                ablation = see_through(ablation, bar)
        if ablation.report:
            summary = f"{as_text(ablation.report)}\n\nThe curves are at {page} in the console."
        return result | {"ablation": ablation.pk, "report": ablation.report, "summary": summary}

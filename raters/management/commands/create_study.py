from typing import Any

from django.core.management import CommandParser

from jobs.commands import ArenaCommand
from raters.models import Study
from raters.studies import SETTINGS, create_study
from worlds.seeds import parse_seeds


class Command(ArenaCommand):
    help = "Put the episodes of some policies, present and to come, before raters."

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("name")
        add("--task", required=True)
        add("--policy", nargs="+", action="extend", required=True)
        add("--challenger", help="Ask whether this policy beats the other, and stop when known.")
        add("--world", help="Needed only if the policies have episodes in both.")
        add("--seeds", help="Use only these, such as 1-20 or 3,5,8.")
        add("--clip-seconds", type=int, help="Show clips of this length, not whole episodes.")
        add("--opinions", type=int, help="Wanted for each pair. Default: one from every rater.")
        add("--budget", type=int, help="Close after this many judgments.")
        add("--quota", type=int, help="Pairs for each rater.")
        add("--min-watch-seconds", type=float, help="Footage to watch before answering.")
        add("--repeat-share", type=float, help="Share of pairs shown again with sides swapped.")
        add("--rubric", dest="ask_rubric", action="store_true", help="Ask the task's rubric.")
        add("--moments", dest="ask_moments", action="store_true", help="Let raters mark moments.")
        add("--reasons", choices=Study.Reasons.values, help="Ask for a written reason.")
        add("--invitation-only", action="store_true", help="Keep out uninvited accounts.")
        add("--draft", action="store_true", help="Preview it first, and launch it later.")

    def perform(self, **options: Any) -> dict[str, Any]:
        study = create_study(
            options["name"],
            options["task"],
            options["policy"],
            world=options["world"],
            seeds=None if options["seeds"] is None else parse_seeds(options["seeds"]),
            challenger=options["challenger"],
            clip_seconds=options["clip_seconds"],
            draft=options["draft"],
            **{name: options[name] for name in SETTINGS if options.get(name) is not None},
        )
        return {"study": study.name, "id": study.pk, "pairs": study.pairs.count()}

    def describe(self, result: dict[str, Any]) -> str:
        made = f"Created the study {result['study']} with {result['pairs']:,} pairs."
        if result["pairs"]:
            return f"{made} Raters sign in at /rate/; invite others from /studies/{result['id']}/."
        return f"{made} It gains them as its policies finish episodes on the same seeds."

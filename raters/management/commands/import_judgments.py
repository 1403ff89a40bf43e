from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from jobs.commands import ArenaCommand
from raters.exchange.bedd import BAN_LIST
from raters.exchange.importing import KIND, Import

SETTINGS = ("study", "task", "world", "source", "licence", "releasable", "as_new")


class Command(ArenaCommand):
    help = "Import tables of left, right and winner, or BEDD's answers. Again adds nothing."
    queueable = True

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
        parser.add_argument("--study", required=True, help="It is made if it is new.")
        parser.add_argument(
            "--ban-list", type=Path, help=f"By default, a {BAN_LIST} beside the file."
        )
        parser.add_argument("--task", default="", help="For rows that name none.")
        parser.add_argument("--world", default="", help="By default the file's, or else minerl.")
        parser.add_argument("--source", default="", help="Who made it, or its address.")
        parser.add_argument("--licence", default="")
        parser.add_argument(
            "--releasable", action="store_true", help="Its raters agreed to publication."
        )
        parser.add_argument(
            "--as-new", action="store_true", help="Also add rows that look like earlier ones."
        )

    def perform(self, **options: Any) -> dict[str, Any]:
        paths: list[Path] = options["files"]
        beside = (path.parent / BAN_LIST for path in paths)
        ban_list = options["ban_list"] or next(filter(Path.is_file, beside), None)
        request = Import(
            files=[{"path": str(p.absolute())} for p in paths if p != ban_list or len(paths) == 1],
            ban_list={"path": str(ban_list.absolute())} if ban_list else None,
            **{name: options[name] for name in SETTINGS},
        )
        return self.run_job(KIND, asdict(request))

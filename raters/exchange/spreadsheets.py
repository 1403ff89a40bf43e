"""Text that a spreadsheet would run as a formula is written behind an apostrophe."""

import re

# Apostrophes that were there already are part of the match, so that reading undoes it exactly.
FORMULA = r"^'*\s*[-=+@]|^'*[\t\r]"
_GUARDED = re.compile(FORMULA)


def unguarded(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and _GUARDED.match(cell[1:]) else cell

"""Seed lists as users write them, and the range that is kept for training."""

import re

from worlds.errors import UserError

MAX_SEED = 2**31 - 1
MAX_SEEDS = 100_000
# Cloning and tuning play only here, so every smaller seed is unseen by them.
TRAINING_SEEDS = range(1_000_000_000, MAX_SEED + 1)

_PART = re.compile(r"\s*([0-9]{1,18})\s*(?:-\s*([0-9]{1,18})\s*)?")


def parse_seeds(text: str) -> list[int]:
    """`1-20` or `3,5,8`, or a mix; in the order written, each seed once."""
    seeds: dict[int, None] = {}
    written = 0
    for part in text.split(","):
        match = _PART.fullmatch(part)
        if match is None:
            raise UserError(f"Cannot read {part.strip()[:40]!r} as seeds. Write 1-20 or 3,5,8.")
        first, last = int(match[1]), int(match[2] or match[1])
        if last < first:
            raise UserError(f"The seeds {first}-{last} run backwards. Write {last}-{first}.")
        if last > MAX_SEED:
            raise UserError(f"The seed {last} is too large. The largest is {MAX_SEED}.")
        written += last - first + 1
        if written > MAX_SEEDS:
            raise UserError(f"That is more than {MAX_SEEDS:,} seeds. Split the list.")
        seeds.update(dict.fromkeys(range(first, last + 1)))
    return list(seeds)


def run_seed(text: str) -> int:
    """The `--seed` of a command. argparse turns the error into one line."""
    if not 0 <= int(text) <= MAX_SEED:
        raise ValueError(text)
    return int(text)

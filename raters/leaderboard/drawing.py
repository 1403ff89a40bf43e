"""Where the leaderboard page puts its marks."""

import math
from dataclasses import dataclass

from raters.standings import Leaderboard, Standing

MATRIX_SIZE = 16  # the top policies that the win matrix shows
SHADES = 3  # each way from even


@dataclass(frozen=True)
class Axis:
    """Scores from -reach to reach, as percentages of the drawing's width."""

    reach: float

    @classmethod
    def holding(cls, standings: list[Standing]) -> "Axis":
        widest = max((max(-each.low, each.high) for each in standings), default=1)
        return cls(
            next(r for r in (0.5, 1, 2, 3, 4, 6, 8, 10, 20, math.ceil(widest)) if r >= widest)
        )

    def place(self, score: float) -> str:
        return f"{50 + 46 * score / self.reach:.2f}%"

    @property
    def ticks(self) -> list[tuple[str, str]]:
        scores = (self.reach * step / 2 for step in range(-2, 3))
        return [(self.place(score), f"{score:+g}" if score else "0") for score in scores]

    def marks(self, standing: Standing) -> list[str]:
        return [self.place(score) for score in (standing.low, standing.score, standing.high)]


@dataclass(frozen=True)
class Cell:
    wins: int
    ties: int
    losses: int

    @property
    def answers(self) -> int:
        return self.wins + self.ties + self.losses

    @property
    def share(self) -> float:
        return (self.wins + self.ties / 2) / self.answers

    @property
    def shade(self) -> str:
        lean = round((2 * self.share - 1) * SHADES)
        return f"{'ahead' if lean > 0 else 'behind'}-{abs(lean)}"


def win_matrix(board: Leaderboard) -> list[tuple[str, list[Cell | None]]]:
    """For each of the top policies, its record against each of them."""
    top = [standing.policy for standing in board.standings[:MATRIX_SIZE]]
    cells = {}
    for met in board.matchups:
        cells[met.policy, met.opponent] = Cell(met.wins, met.ties, met.losses)
        cells[met.opponent, met.policy] = Cell(met.losses, met.ties, met.wins)
    return [(row, [cells.get((row, column)) for column in top]) for row in top]

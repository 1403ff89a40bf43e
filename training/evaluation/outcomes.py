"""The judge's verdicts on a policy, counted up alone or seed for seed against another's."""

from dataclasses import dataclass, field
from typing import Any

from django.template.defaultfilters import pluralize

from raters.statistics.binomial import binomial_interval
from worlds.playthrough import TIE_MARGIN, Playthrough


@dataclass(frozen=True)
class Outcome:
    steps: int
    success: bool | None  # None where the world has no judge
    score: float | None
    rubric: dict[str, bool] = field(default_factory=dict)
    ending: str = ""
    reward: float | None = None  # of a rewarded task, summed
    milestones: dict[str, int] = field(default_factory=dict)  # the step at which each came


def findings(
    task: str, world: str, names: list[str], outcomes: list[dict[int, Outcome]], seeds: int
) -> dict[str, Any]:
    """Of one policy, or of the first against the second."""
    result = tally(outcomes[0], seeds)
    lines = [f"{task} in the {world} world, by the task's judge:", _success_line(names[0], result)]
    if len(names) > 1:
        result |= {"against": tally(outcomes[1], seeds), **compare(*outcomes)}
        lines += [_success_line(names[1], result["against"]), _comparison_line(names[0], result)]
    return result | {"summary": "\n".join(filter(None, lines))}


def outcome_of(played: Playthrough) -> Outcome:
    steps, ending = len(played.actions), played.ending.value
    if (verdict := played.verdict) is None:
        return Outcome(steps, None, None, ending=ending)
    score, reward = float(verdict.scores.sum()), verdict.measures.get("reward")
    return Outcome(steps, verdict.success, score, verdict.rubric, ending, reward)


def tally(outcomes: dict[int, Outcome], seeds: int) -> dict[str, Any]:
    """Seeds whose episode kept crashing are counted apart, and are in no rate."""
    played, judged = len(outcomes), [o for o in outcomes.values() if o.score is not None]
    successes = sum(bool(outcome.success) for outcome in judged)
    rewards = [outcome.reward for outcome in judged if outcome.reward is not None]
    return {
        "episodes": played,
        "crashed": seeds - played,
        "success_rate": successes / len(judged) if judged else None,
        "success_interval": binomial_interval(successes, len(judged)) if judged else None,
        "mean_score": sum(o.score or 0.0 for o in judged) / len(judged) if judged else None,
        "mean_reward": sum(rewards) / len(rewards) if rewards else None,
        "rubric": {
            question: sum(o.rubric[question] for o in judged) / len(judged)
            for question in (judged[0].rubric if judged else ())
        },
        "mean_steps": sum(o.steps for o in outcomes.values()) / played if played else None,
    }


def compare(ours: dict[int, Outcome], theirs: dict[int, Outcome]) -> dict[str, Any]:
    scores = [(ours[seed].score, theirs[seed].score) for seed in ours.keys() & theirs.keys()]
    gaps = [own - other for own, other in scores if own is not None and other is not None]
    if not gaps:
        return dict.fromkeys(("wins", "losses", "ties", "win_rate", "win_interval"))
    wins, losses = sum(gap >= TIE_MARGIN for gap in gaps), sum(gap <= -TIE_MARGIN for gap in gaps)
    decided = wins + losses
    return {
        "wins": wins,
        "losses": losses,
        "ties": len(gaps) - decided,
        "win_rate": wins / decided if decided else None,
        "win_interval": binomial_interval(wins, decided) if decided else None,
    }


def _success_line(name: str, result: dict[str, Any]) -> str:
    crashed = f" Crashed: {result['crashed']} more." if result["crashed"] else ""
    episodes = f"{result['episodes']:,} episode{pluralize(result['episodes'])}"
    if not result["episodes"]:
        return f"Every episode of {name} crashed."
    if result["success_rate"] is None:
        return f"{name} played {episodes}, which only people can judge.{crashed}"
    rate = f"{result['success_rate']:.0%} of {episodes}"
    return f"{name} succeeds in {rate} ({interval_text(result['success_interval'])}).{crashed}"


def _comparison_line(name: str, result: dict[str, Any]) -> str:
    if result["wins"] is None:
        return ""
    counts = f"wins {result['wins']}, loses {result['losses']} and ties {result['ties']}"
    line = f"Seed for seed, {name} {counts}"
    if result["win_rate"] is None:
        return f"{line}."
    interval = interval_text(result["win_interval"])
    return f"{line}: {result['win_rate']:.0%} of the decided ({interval})."


def interval_text(bounds: tuple[float, float]) -> str:
    return f"95% interval {bounds[0]:.0%} to {bounds[1]:.0%}"

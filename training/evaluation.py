"""The run that has a task's judge score a policy, alone or seed for seed against another."""

from dataclasses import dataclass, field
from typing import Any

from django.template.defaultfilters import pluralize

from agent.playing import play
from jobs.attempts import Attempt
from raters.statistics.binomial import binomial_interval
from trajectories.catalogue import find_policy
from trajectories.checkpoints import player_of
from worlds.guests.crashes import Crash
from worlds.playthrough import TIE_MARGIN, Playthrough
from worlds.seeds import parse_seeds


@dataclass(frozen=True)
class Outcome:
    steps: int
    success: bool | None  # None where the world has no judge
    score: float | None
    rubric: dict[str, bool] = field(default_factory=dict)


def evaluate(attempt: Attempt) -> dict[str, Any]:
    settings, seeds = attempt.settings, parse_seeds(attempt.settings["seeds"])
    names = [name for name in (settings["policy"], settings["against"]) if name]
    outcomes: list[dict[int, Outcome]] = []
    crashes: list[Crash] = []
    for name in names:
        plays = play(
            settings["task"],
            seeds,
            player_of(find_policy(name)),
            world=settings["world"],
            any_world=settings["any_world"],
            on_crash=crashes.append,
        )
        outcomes.append({})
        for each in plays:
            outcomes[-1][each.seed] = _outcome(each)
            done = sum(map(len, outcomes)) / (len(names) * len(seeds))
            attempt.progress(done, f"Playing {name}")

    result = findings(settings["task"], settings["world"], names, outcomes, len(seeds))
    notes = [_seen_line(name, seeds) for name in names]
    if lost := [crash for crash in crashes if crash.lost]:
        notes.append(
            f"Episodes that kept crashing are in no rate. The last cause: {lost[-1].cause}"
        )
    return result | {"summary": "\n".join(filter(None, [result["summary"], *notes]))}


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


def _outcome(played: Playthrough) -> Outcome:
    if (verdict := played.verdict) is None:
        return Outcome(len(played.actions), None, None)
    score = float(verdict.scores.sum())
    return Outcome(len(played.actions), verdict.success, score, verdict.rubric)


def tally(outcomes: dict[int, Outcome], seeds: int) -> dict[str, Any]:
    """Seeds whose episode kept crashing are counted apart, and are in no rate."""
    played, judged = len(outcomes), [o for o in outcomes.values() if o.score is not None]
    successes = sum(bool(outcome.success) for outcome in judged)
    return {
        "episodes": played,
        "crashed": seeds - played,
        "success_rate": successes / len(judged) if judged else None,
        "success_interval": binomial_interval(successes, len(judged)) if judged else None,
        "mean_score": sum(o.score or 0.0 for o in judged) / len(judged) if judged else None,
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


def _seen_line(name: str, seeds: list[int]) -> str:
    policy, seen = find_policy(name), set()
    while policy.parent:
        seen |= set(policy.run.result.get("stored_seeds", ())) if policy.run else set()
        policy = policy.parent
    if not (count := len(seen.intersection(seeds))):
        return ""
    return f"{name} was tuned on stored episodes of {count:,} of these seeds. Evaluate on others."


def _success_line(name: str, result: dict[str, Any]) -> str:
    crashed = f" Crashed: {result['crashed']} more." if result["crashed"] else ""
    episodes = f"{result['episodes']:,} episode{pluralize(result['episodes'])}"
    if result["success_rate"] is None:
        return f"{name} played {episodes}, which only people can judge.{crashed}"
    rate = f"{result['success_rate']:.0%} of {episodes}"
    return f"{name} succeeds in {rate} ({_interval(result['success_interval'])}).{crashed}"


def _comparison_line(name: str, result: dict[str, Any]) -> str:
    if result["wins"] is None:
        return ""
    counts = f"wins {result['wins']}, loses {result['losses']} and ties {result['ties']}"
    line = f"Seed for seed, {name} {counts}"
    if result["win_rate"] is None:
        return f"{line}."
    return f"{line}: {result['win_rate']:.0%} of the decided ({_interval(result['win_interval'])})."


def _interval(bounds: tuple[float, float]) -> str:
    return f"95% interval {bounds[0]:.0%} to {bounds[1]:.0%}"

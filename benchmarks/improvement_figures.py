"""The figures that benchmarks.improvement prints."""

from collections.abc import Callable
from random import Random

import numpy as np
from django.db import transaction

from benchmarks.improvement_stages import TEACHER, Experiment, Marks
from benchmarks.measuring import report
from raters.models import Judgment, Study
from raters.simulation import Taste, simulate_raters
from training.evaluation import Outcome, findings
from training.rounds.foreground import see_through
from training.rounds.models import Round
from training.rounds.starting import Plan, start_improvement
from trajectories.models import Episode, Policy

WIN_RATE = {"FindCave": 0.7, "MakeWaterfall": 0.7}  # elsewhere, significantly above one half
FEWEST_DECIDED = 60
MOST_PROMOTED = 0.2
# What a success is worth beyond its 5, from its steps and the judge's measures.
TASTES: dict[str, Callable[[int, dict[str, float]], float]] = {
    "quick": lambda steps, measures: 5 * 400 / (400 + steps),
    "tall": lambda steps, measures: 5 * min(measures["drop"] / 10, 1),
    "low": lambda steps, measures: 5 - 5 * min(measures["drop"] / 10, 1),
    "plain": lambda steps, measures: 5 - 2.5 * (measures["ornaments"] + measures["tour"]),
    "showy": lambda steps, measures: 2.5 * (measures["ornaments"] + measures["tour"]),
}
# Two tastes, their task, and the measures that should come out higher for the second.
CONTRASTS = {
    "quick-tall": ("MakeWaterfall", ("drop", "steps")),
    "low-tall": ("MakeWaterfall", ("drop",)),
    "plain-showy": ("BuildVillageHouse", ("ornaments", "tour")),
}


def gain(experiment: Experiment) -> bool:
    tuned = _described(experiment.tuned(experiment.study("judge")))
    outcomes = [
        {
            seed: Outcome(each["steps"], each["success"], each["score"])
            for seed, each in marks.items()
        }
        for marks in map(experiment.judged, (tuned, experiment.parent))
    ]
    result = findings(experiment.task, "voxel", ["tuned", "parent"], outcomes, experiment.unseen)
    print(result["summary"])
    print(f"Mean steps: {result['mean_steps']:.0f}, from {result['against']['mean_steps']:.0f}.\n")
    # From stored episodes alone, any significant gain will do.
    bar = WIN_RATE.get(experiment.task) if experiment.steps else None
    rise = result["success_rate"] - result["against"]["success_rate"]
    met = [
        report("Decided pairs", result["wins"] + result["losses"], at_least=FEWEST_DECIDED),
        report("Share of them won", result["win_rate"] or 0, at_least=bar),
        report("Low end of its interval", (result["win_interval"] or [0])[0], at_least=0.5),
        report("Change in the success rate", rise, at_least=0),
    ]
    return all(met)


def taste(experiment: Experiment, contrast: str) -> bool:
    if CONTRASTS.get(contrast, ("",))[0] != experiment.task:
        known = "; ".join(f"{name} on {task}" for name, (task, _) in CONTRASTS.items())
        raise SystemExit(f"The tastes are: {known}.")
    judged = {
        name: experiment.judged(_described(experiment.tuned(experiment.study(name, _taste(name)))))
        for name in contrast.split("-")
    }
    for name, marks in judged.items():
        report(f"{name}: success rate", float(np.mean([m["success"] for m in marks.values()])))
    first, second = judged.values()
    both = [seed for seed in first if first[seed]["success"] and second[seed]["success"]]
    print(f"On the {len(both)} seeds where both succeed:")
    met = [_differ(first, second, both, measure) for measure in CONTRASTS[contrast][1]]
    return all(met)


def shuffled(experiment: Experiment, runs: int) -> bool:
    """Only the teaching is shuffled. The duel is honest, and can promote a lucky guess."""
    promoted, parent = 0, experiment.parent
    for run in range(runs):
        study = _shuffled_study(experiment, run)
        improvement = study.improvements.exclude(finished_at=None).first()
        if improvement is None:
            plan = Plan(
                judgments=experiment.judgments,
                simulate=TEACHER,
                duel_seeds=experiment.unseen,
                steps=experiment.steps,
                seed=run,
            )
            begun = start_improvement(study.name, parent.name, plan, resume=True)
            improvement = see_through(begun, lambda standing: None)
        round = improvement.rounds.get()
        promoted += round.outcome == Round.Outcome.PROMOTED
        print(f"Run {run}: {round.outcome}. {round.sentence}", flush=True)
    return report(f"Of {runs} runs, promoted", promoted, at_most=MOST_PROMOTED * runs)


def _described(policy: Policy) -> Policy:
    assert policy.run
    print(policy.run.result["summary"], flush=True)
    return policy


def _taste(name: str) -> Taste:
    def worth(episode_id: int) -> np.ndarray:
        episode = Episode.objects.select_related("trace").get(pk=episode_id)
        scores = np.zeros(episode.steps, np.float32)
        if episode.success:
            scores[-1] = 5 + TASTES[name](episode.steps, episode.trace.measures)
        return scores

    return worth


def _differ(first: dict[int, Marks], second: dict[int, Marks], seeds: list[int], of: str) -> bool:
    lower, higher = (np.array([marks[seed][of] for seed in seeds]) for marks in (first, second))
    gaps = higher - lower
    margin = 1.96 * gaps.std(ddof=1) / len(gaps) ** 0.5
    print(f"  {of}: {lower.mean():.2f} and {higher.mean():.2f}, gap ±{margin:.2f}")
    return report("  low end of the gap's interval", gaps.mean() - margin, at_least=0)


@transaction.atomic
def _shuffled_study(experiment: Experiment, run: int) -> Study:
    name = f"shuffled-{experiment.episodes}-{experiment.judgments}-{experiment.steps}-{run}"
    if study := Study.objects.filter(name=name).first():
        return study
    study = experiment.empty_study(name)
    simulate_raters(study, experiment.judgments, TEACHER, run)
    judgments = list(study.judgments.order_by("pk"))
    verdicts = Random(run).sample([each.verdict for each in judgments], len(judgments))
    for judgment, verdict in zip(judgments, verdicts, strict=True):
        judgment.verdict = verdict
    Judgment.objects.bulk_update(judgments, ["verdict"])
    return study

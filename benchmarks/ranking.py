"""Is the ranking right? Sabotaged raters, coverage, the stopping test and the choice of pairs.

Nothing here is timed, and every trial is seeded. Name parts to run only those.
"""

import csv
import sys
from dataclasses import replace
from pathlib import Path

from scipy.stats import kendalltau

from benchmarks import ranking_trials as trials
from benchmarks.measuring import report
from benchmarks.simulated_studies import Design, read_llmfao
from raters.statistics.bradley_terry import plain_fit

JUDGMENTS = Path(__file__).parents[2] / "shared/data/judgments"
MIXED = Design(seed_share=0.3, taste_share=0.1, slope_spread=0.3, bias_spread=0.3, ties=0.2)


def llmfao() -> list[bool]:
    if not JUDGMENTS.is_dir():
        print(f"Skipped: LLMFAO is not in {JUDGMENTS}.")
        return []
    data, names = read_llmfao(JUDGMENTS / "llmfao.csv")
    with (JUDGMENTS / "llmfao-reference-scores.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["algorithm"] == "bradley_terry"]
    reference = {row["item"]: float(row["score"]) for row in rows}
    tau = kendalltau(plain_fit(data).scores, [reference[name] for name in names])[0]
    met = [report("LLMFAO: tau of the plain fit to the reference", tau, at_least=0.99)]
    for habit, bar in {"random": 0.94, "always-left": 0.96, "contrary": 0.90}.items():
        tau = trials.tau_under_sabotage(data, habit, 30)
        met.append(report(f"LLMFAO: tau with 30% of raters {habit}", tau, at_least=bar))
        report("  the plain fit", trials.tau_under_sabotage(data, habit, 30, plain_fit))
    return met


def coverage() -> list[bool]:
    designs = {
        "independent answers": Design(),
        "seeds matter": Design(seed_share=0.4),
        "tastes differ": Design(taste_share=0.3, judgments=1_500),
        "seeds, tastes, slopes, biases and ties": MIXED,
        "the same, 2 policies": replace(MIXED, policies=2, judgments=200),
        "the same, 16 policies": replace(MIXED, policies=16, judgments=800),
        "the same, 100 raters, 50 seeds": replace(MIXED, raters=100, seeds=50, judgments=1_000),
    }
    return [
        report(f"Coverage: {name}", trials.coverage(design, 1_000), at_least=0.93, at_most=0.97)
        for name, design in designs.items()
    ]


def stopping() -> list[bool]:
    fresh = Design(policies=2, seeds=None, judgments=500)
    designs = {
        "fresh seeds": fresh,
        "20 seeds that matter, tastes differ": replace(MIXED, policies=2, judgments=500),
        "fresh seeds, strong tastes": replace(fresh, taste_share=0.3),
    }
    met = [
        report(f"Errors: {name}", sum(trials.duel_decisions(design, 0.5, 1_000)), at_most=0.05)
        for name, design in designs.items()
    ]
    few = replace(fresh, raters=5, taste_share=0.3)
    report("Errors: strong tastes, only 5 raters", sum(trials.duel_decisions(few, 0.5, 1_000)))
    for raters in (20, 3, 1):
        power = trials.duel_decisions(replace(fresh, raters=raters, judgments=100), 0.7, 1_000)[1]
        met.append(report(f"70% decided in 100 pairs, {raters} raters", power, at_least=0.8))
    return met


def pairs() -> list[bool]:
    met = []
    budget = 50 * trials.POLICIES
    for spread in (1.5, 0.5):
        curves = {
            rule: trials.rank_errors(rule, spread, budget, 200)
            for rule in ("uniform", "chosen", "basalt")
        }
        # A policy takes part in 50 judgments when there are half as many in all.
        for judgments in (budget, budget // 2):
            error = curves["uniform"][judgments // trials.ROUND - 1]
            ours, basalts = (
                trials.judgments_to_reach(curves[rule], error) / judgments
                for rule in ("chosen", "basalt")
            )
            print(f"Spread {spread}: {judgments} uniform pairs leave {error:.1%} out of order")
            report("  share of them that BASALT's rule needs", basalts)
            bar = min(2 / 3, basalts) if spread == 1.5 else None
            met.append(report("  share of them that chosen pairs need", ours, at_most=bar))
    return met


if __name__ == "__main__":
    parts = [part for part in (llmfao, coverage, stopping, pairs) if part.__name__ in sys.argv[1:]]
    results = [part() for part in parts or (llmfao, coverage, stopping, pairs)]
    sys.exit(not all(map(all, results)))

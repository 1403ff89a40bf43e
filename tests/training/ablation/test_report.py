import numpy as np
import pytest

from benchmarks.made_up_ablation import ablation_of
from training.ablation.columns import as_text
from training.ablation.estimates import estimate, gap, sign, success
from training.ablation.models import runs_of
from training.ablation.plan import Plan
from training.ablation.report import report_of

PLAN = Plan(tasks=["Treechop"], steps=100_000, unseen="1-100")
SKILL = {"full": 0.6, "flat-ppo": 0.3, "flat-a2c": 0.1, "two-levels": 0.6, "no-curiosity": 0.95}


def skill(cell):
    return SKILL.get(cell.variant, 0.5) + 0.01 * cell.seed


def test_an_interval_is_students():
    found = estimate([10.0, 12.0, 14.0])
    assert (found["low"], found["high"]) == pytest.approx((12 - 4.968, 12 + 4.968), abs=1e-3)
    assert estimate([3.0])["low"] is None


def test_seeds_that_happen_to_agree_prove_nothing_beyond_their_episodes():
    assert sign(gap(success([0.1] * 3, 30), success([0.0] * 3, 30))) == 0
    assert sign(gap(success([0.1] * 3, 3_000), success([0.0] * 3, 3_000))) == 1


def test_equal_agents_are_seldom_told_apart():
    rates = np.random.default_rng(0).beta(4, 4, (300, 2, 3))
    told = [sign(gap(*(success(list(each), 60) for each in pair))) for pair in rates]
    assert np.mean(np.abs(told)) <= 0.05


def test_the_report_says_what_helps_and_what_does_not(db):
    [table] = ablation_of(PLAN, skill).report["tasks"]
    rows = {row["variant"]: row for row in table["rows"]}
    assert {name: rows[name]["verdict"] for name in ["no-text", "no-videos", *SKILL]} == {
        "full": "",
        "flat-ppo": "helps",
        "flat-a2c": "helps",
        "two-levels": "no help shown",
        "no-curiosity": "hurts",
        "no-text": "does not apply",
        "no-videos": "does not apply",
    }
    assert rows["two-levels"]["sentence"].startswith("Planning does not help measurably.")
    assert rows["full"]["success"]["mean"] == pytest.approx(0.61)
    assert all(low <= mean <= high for _, low, mean, high in rows["full"]["curves"]["reward"])
    # Each rises in a line to its skill, so twice the skill takes about half the steps.
    assert table["best_flat"] == "flat-ppo"
    assert 45_000 < rows["full"]["steps_to_flat"]["mean"] < 62_000
    assert rows["flat-a2c"]["steps_to_flat"] is None


def test_a_steady_gain_shows_however_much_the_seeds_clones_differ(db):
    def steady(cell):
        return 0.2 + 0.3 * cell.seed + (0.05 + 0.001 * cell.seed) * (cell.variant == "full")

    plan = Plan(tasks=["Treechop"], variants=["full", "no-curiosity"])
    [table] = ablation_of(plan, steady).report["tasks"]
    assert table["rows"][1]["verdict"] == "helps"


def test_one_seed_judges_nothing(db):
    report = ablation_of(Plan(tasks=["Treechop"], seeds="0"), skill).report
    assert {row["verdict"] for row in report["tasks"][0]["rows"]} == {
        *("", "one seed", "does not apply")
    }
    assert "Curiosity cannot be judged from one seed." in as_text(report)


def test_unfinished_cells_are_left_out(db):
    ablation_of(Plan(tasks=["Treechop"], seeds="0-1", variants=["full"]), skill)
    plan = Plan(tasks=["Treechop"])
    full, *others = report_of(plan, runs_of(plan))["tasks"][0]["rows"]
    assert [cell["seed"] for cell in full["cells"]] == [0, 1]
    assert not any(row["cells"] for row in others)


def test_the_page_draws_a_band_for_each_variant(console):
    page = console.get(ablation_of(PLAN, skill).get_absolute_url()).text
    assert page.count("<polygon") == 2 * (4 + 2 + 4)
    assert "Curiosity does not help: it does harm." in page
    assert "the full agent had none either" in page

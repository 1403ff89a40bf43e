"""The whole loop, unattended, with simulated raters: for a newcomer's first ten minutes."""

import secrets
from typing import Any

from django.urls import reverse

from jobs.attempts import Attempt, Watcher
from jobs.models import ACTIVE, Run
from jobs.queueing import start_run
from raters.studies import create_study
from rewardmodel.evidence import fit_settings
from training.orders import evaluation_settings, tuning_settings
from trajectories.rollouts import launch_batch, play_batch

TASK, PARENT = "FindCave", "starter"
POLICIES = (PARENT, "teacher")
RATED_SEEDS = range(200_001, 200_151)
UNSEEN_SEEDS = "100001-100200"
FILMED_SEEDS = range(100_001, 100_004)
JUDGMENTS = 300
RATER = "mistaken"  # answers one time in ten wrongly
TUNING_STEPS = 750_000  # less than the default, to end within ten minutes on two cores


def start_showcase(user: Any = None) -> Run:
    """Queue it, unless it is already under way."""
    under_way = Run.objects.filter(kind="showcase", state__in=ACTIVE).first()
    return under_way or start_run("showcase", {}, user=user)


def run_showcase(attempt: Attempt) -> dict[str, Any]:
    from raters.simulation import simulate_raters

    user, tag = attempt.run.user, f"{attempt.run.pk}-{secrets.token_hex(2)}"

    def stage(start: float, end: float, title: str) -> Watcher:
        return lambda share, note: attempt.progress(start + share * (end - start), title)

    def run(kind: str, settings: dict[str, Any], watcher: Watcher) -> Run:
        return start_run(kind, settings, user=user, queue=False, watcher=watcher)

    play_batch(TASK, POLICIES, RATED_SEEDS, user=user, watcher=stage(0, 0.15, "Playing episodes"))
    study = create_study(f"showcase-{tag}", TASK, POLICIES, seeds=RATED_SEEDS, simulated=True)
    simulate_raters(study, JUDGMENTS, RATER, watcher=stage(0.15, 0.17, "Simulating raters"))
    fitting = fit_settings(study.name, f"showcase-{tag}")
    fit = run("train_reward_model", fitting, stage(0.17, 0.3, "Fitting the reward model"))
    tuning = tuning_settings(PARENT, fit.result["reward_model"], f"tuned-{tag}", TUNING_STEPS)
    tuned = run("tune_planner", tuning, stage(0.3, 0.7, "Tuning the planner"))
    policy = tuned.result["policy"]
    judging = evaluation_settings(TASK, policy, UNSEEN_SEEDS, against=PARENT)
    proof = run("evaluate", judging, stage(0.7, 1, "Comparing before and after on unseen seeds"))
    films = launch_batch(TASK, [PARENT, policy], FILMED_SEEDS, user=user)

    links = {
        "Watch before and after": films.get_absolute_url(),
        "The tuning's curves": tuned.get_absolute_url(),
        "The reward model": reverse("rewardmodel:list"),
        "The study": study.get_absolute_url(),
    }
    return proof.result | {
        "policy": policy,
        "summary": f"{fit.result['summary']}\n{proof.result['summary']}",
        "links": [{"label": label, "url": url} for label, url in links.items()],
    }

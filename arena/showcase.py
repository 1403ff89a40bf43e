"""One round of `improve` with simulated raters: for a newcomer's first ten minutes."""

import secrets
from typing import Any

from jobs.attempts import Attempt
from jobs.models import ACTIVE, Run
from jobs.queueing import start_run
from raters.studies import create_study
from training.rounds.foreground import see_through
from training.rounds.models import Improvement, Round
from training.rounds.standing import summary_of
from training.rounds.starting import Plan, resume_improvement, start_improvement
from trajectories.footage import request_videos

TASK, PARENT = "MakeWaterfall", "starter"
PLAN = Plan(simulate="mistaken")  # raters who answer one time in ten wrongly
FILMED_SEEDS = 3


def start_showcase(user: Any = None) -> Run:
    """Queue it, unless it is already under way."""
    under_way = Run.objects.filter(kind="showcase", state__in=ACTIVE).first()
    return under_way or start_run("showcase", {}, user=user)


def run_showcase(attempt: Attempt) -> dict[str, Any]:
    """Nobody has to be waited for, so this job sees the round through itself."""
    improvement = see_through(
        _improvement(attempt), lambda standing: attempt.progress(standing.progress, standing.note)
    )
    round = improvement.rounds.get()
    judged = _before_and_after(round)
    links = {"The round": improvement.get_absolute_url()}
    if round.trial:
        request_videos(round.trial.episodes.filter(seed__in=round.trial.seeds[:FILMED_SEEDS]))
        links["Watch before and after"] = round.trial.get_absolute_url()
    return judged | {
        "policy": str(round.challenger),
        "promoted": round.outcome == Round.Outcome.PROMOTED,
        "improvement": improvement.pk,
        "summary": f"{summary_of(improvement)}\n{judged.get('summary', '')}".strip(),
        "links": [{"label": label, "url": url} for label, url in links.items()],
    }


def _improvement(attempt: Attempt) -> Improvement:
    if begun := Improvement.objects.filter(pk=attempt.job.result.get("improvement")).first():
        return begun if begun.finished_at else resume_improvement(begun)
    name = f"showcase-{attempt.run.pk}-{secrets.token_hex(2)}"
    with attempt.writing():
        create_study(name, TASK, [PARENT], world="voxel", seeds=[], simulated=True)
        improvement = start_improvement(name, PARENT, PLAN, attempt.run.user)
        attempt.keep({"improvement": improvement.pk})
    return improvement


def _before_and_after(round: Round) -> dict[str, Any]:
    """What the judge makes of the duel's episodes."""
    from training.evaluation import Outcome, findings  # it loads the world, which the web must not

    if round.trial is None:
        return {}
    policies, outcomes = [round.challenger, round.champion], []
    for policy in policies:
        episodes = round.trial.episodes.filter(policy=policy)
        outcomes.append({e.seed or 0: Outcome(e.steps, e.success, e.score) for e in episodes})
    return findings(TASK, "voxel", list(map(str, policies)), outcomes, len(round.trial.seeds))

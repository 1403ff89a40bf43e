"""Moves an improvement on. Each move is one short transaction that starts ordinary jobs.

Nothing runs between moves, so waiting for raters holds no worker, and any process can make the
next one: the scheduler, or the command in the foreground.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.db import Error, models, transaction
from django.utils import timezone

from jobs.models import ACTIVE, Job
from jobs.models import State as JobState
from jobs.queueing import start_run
from raters.duels import duel_result
from raters.models import Study
from rewardmodel.evidence import fit_settings
from rewardmodel.models import RewardModel, find_reward_model
from rewardmodel.steering import steer
from training.orders import tuning_settings
from training.rounds import batches, rating, report
from training.rounds.models import Improvement, Round
from training.stored_episodes import MAX_STORED, stored_episodes
from trajectories.catalogue import find_policy
from trajectories.models import Batch, Policy
from worlds.errors import UserError

log = logging.getLogger(__name__)

Stage = Round.Stage
Outcome, State = Round.Outcome, Improvement.State
Result = dict[str, Any]  # of the stage's job


@contextmanager
def held(improvement_id: int) -> Iterator[Improvement]:
    """The improvement as it now stands, held against other writers, and saved on leaving."""
    with transaction.atomic():
        improvement = Improvement.objects.select_for_update().get(pk=improvement_id)
        before = vars(improvement).copy()
        yield improvement
        if vars(improvement) != before:
            improvement.save()


def advance_all() -> None:
    for pk in Improvement.objects.filter(state=State.RUNNING).values_list("pk", flat=True):
        advance(pk)


def advance(improvement_id: int) -> Improvement:
    """Make every move that is due. A move that cannot be made fails the improvement."""
    try:
        while True:
            with held(improvement_id) as improvement:
                if not (improvement.running and _move(improvement)):
                    return improvement
    except Error:
        raise  # the database's troubles pass, and the next call makes the move
    except Exception as error:
        if not isinstance(error, UserError):
            log.exception("Improvement %s failed", improvement_id)
        with held(improvement_id) as improvement:
            if improvement.running:
                improvement.state, improvement.error = State.FAILED, str(error) or repr(error)
        return improvement


def begin_round(improvement: Improvement) -> None:
    study, previous = improvement.study, improvement.rounds.last()
    round = improvement.rounds.create(
        number=previous.number + 1 if previous else 1,
        champion=improvement.champion,
        judgments=improvement.judgments + (previous.judgments if previous else 0),
    )
    study.policies.add(round.champion)
    assert study.task
    can_tune = improvement.steps or stored_episodes(round.champion, study.task, study.world)
    if previous or rating.judgments_given(study) < round.judgments or not can_tune:
        round.batch = batches.launch_for_rating(round)
        round.save()


def conclude(improvement: Improvement) -> None:
    improvement.state, improvement.error = State.DONE, ""
    improvement.finished_at = timezone.now()
    report.freeze(improvement)


def _move(improvement: Improvement) -> bool:
    """End the present stage if its work is done, and start the next. Say whether it did."""
    round = improvement.rounds.latest("number")
    if round.jobs.filter(state__in=ACTIVE).exists():
        return False
    jobs = list(round.jobs.all())
    if any(job.state == JobState.CANCELLED for job in jobs):
        improvement.state = State.STOPPED
        return False
    # The real game loses an episode now and then, and a batch can do without it.
    if failed := next((job for job in jobs if job.error and job.kind != "rollout"), None):
        raise UserError(f"{failed.title} failed: {failed.error}")
    if rating.shortfall(round):
        return False
    round.jobs.clear()
    round.stage = _AFTER[round.stage](round, jobs[0].result if jobs else {})
    round.save()
    if round.stage == Stage.OVER:
        _end_round(improvement, round)
    return True


def _after_playing(round: Round, _: Result) -> Stage:
    if round.batch:
        _check_played(round.batch, round.champion)
    study = round.improvement.study
    if round.improvement.simulate:
        _start(round, "rate_round", {"round": round.pk})
    elif rating.judgments_given(study) < round.judgments:
        steer(study, on=True)
    return Stage.RATE


def _after_rating(round: Round, _: Result) -> Stage:
    study = round.improvement.study
    round.judgments = rating.judgments_given(study)
    name = _unused_name(RewardModel, study.name, round)
    _start(round, "train_reward_model", fit_settings(study=study.name, name=name))
    return Stage.LEARN


def _after_learning(round: Round, result: Result) -> Stage:
    improvement = round.improvement
    round.reward_model = find_reward_model(result["reward_model"])
    settings = tuning_settings(
        round.champion.name,
        round.reward_model.name,
        _unused_name(Policy, improvement.policy.name, round),
        steps=improvement.steps,
        stored=MAX_STORED,
        world=improvement.study.world,
    )
    _start(round, "tune_planner", settings)
    return Stage.TUNE


def _after_tuning(round: Round, result: Result) -> Stage:
    round.challenger = find_policy(result["policy"])
    if not result["changes"]:
        round.outcome = Outcome.UNCHANGED
        round.sentence = "Tuning found no change that it was sure of, so there was no duel."
        return Stage.OVER
    round.trial = batches.launch_trial(round, round.challenger)
    return Stage.TRIAL


def _after_trial(round: Round, _: Result) -> Stage:
    assert round.trial and round.challenger
    for policy in (round.champion, round.challenger):
        _check_played(round.trial, policy)
    _start(round, "score_trial", {"round": round.pk})
    return Stage.SCORE


def _after_scoring(round: Round, result: Result) -> Stage:
    """The duel opens only now: short episodes end first, and would be rated first."""
    round.champion_reward, round.challenger_reward = result["champion"], result["challenger"]
    round.expected_win_rate = result["expected_win_rate"]
    assert round.trial
    seeds, _ = batches.contested_seeds(round.trial)
    if not seeds:
        round.outcome = Outcome.UNCHANGED
        round.sentence = "The challenger played every seed as the champion did: there was no duel."
        return Stage.OVER
    improvement = round.improvement
    name = _unused_name(Study, f"{improvement.study.name}-duel", round)
    round.duel = rating.open_duel(round, name, seeds)
    if improvement.simulate:
        settings = {"study": name, "judgments": len(seeds), "teacher": improvement.simulate}
        _start(round, "simulate_raters", settings)
    return Stage.DUEL


def _after_duel(round: Round, _: Result) -> Stage:
    assert round.duel
    rating.close_duel(round.duel)
    result = duel_result(round.duel)
    lost = Outcome.BEATEN if result.winner else Outcome.UNDECIDED
    round.outcome = Outcome.PROMOTED if result.challenger_won else lost
    round.decided, round.sentence = result.decided, result.sentence
    if result.decided:
        round.win_rate, round.low, round.high = result.win_rate, result.low, result.high
    return Stage.OVER


_AFTER: dict[str, Callable[[Round, Result], Stage]] = {
    Stage.PLAY: _after_playing,
    Stage.RATE: _after_rating,
    Stage.LEARN: _after_learning,
    Stage.TUNE: _after_tuning,
    Stage.TRIAL: _after_trial,
    Stage.SCORE: _after_scoring,
    Stage.DUEL: _after_duel,
}


def _end_round(improvement: Improvement, round: Round) -> None:
    if round.outcome == Outcome.PROMOTED and round.challenger:
        improvement.champion = round.challenger
    round.record = report.record_of(round)
    round.save()
    if round.number < improvement.planned_rounds:
        begin_round(improvement)
    else:
        conclude(improvement)


def _start(round: Round, kind: str, settings: dict[str, Any]) -> None:
    improvement = round.improvement
    seed = improvement.seed + round.number - 1
    round.jobs.add(start_run(kind, settings, seed=seed, user=improvement.user).pk)


def _check_played(batch: Batch, policy: Policy) -> None:
    if not batch.episodes.filter(policy=policy).exists():
        failed = Job.objects.filter(batches=batch).exclude(error="").last()
        cause = f" {failed.error}" if failed else ""
        raise UserError(f"{policy} finished no episode in {batch}.{cause}")


def _unused_name(model: type[models.Model], stem: str, round: Round) -> str:
    name = f"{stem[:70]}-{round.improvement_id}.{round.number}"
    while model._default_manager.filter(name=name).exists():
        name += "+"
    return name

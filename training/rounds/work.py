"""The jobs that only rounds need. Each goes on from what an earlier attempt stored."""

from typing import Any

import numpy as np

from agent.playing import play
from jobs.attempts import Attempt, Watcher
from raters.models import Study
from raters.pairing import pair_new_episodes
from raters.simulation import Taste, simulate_raters
from rewardmodel.asking import ask_pairs
from rewardmodel.scoring import episode_scores
from training.rounds.batches import contested_seeds
from training.rounds.models import Round
from training.rounds.rating import judgments_given
from trajectories.checkpoints import player_of
from trajectories.crashes import record_crash
from trajectories.models import Batch, Policy
from trajectories.rollouts import store_playthrough
from worlds.guests.crashes import Crash

ASKED_AT_ONCE = 50  # pairs, before the reward model chooses again


def play_unfilmed(attempt: Attempt) -> dict[str, Any]:
    """One policy's share of a voxel batch. Videos are made by replay, as raters come to them."""
    batch = Batch.objects.get(pk=attempt.settings["batch"])
    policy = Policy.objects.get(pk=attempt.settings["policy"])
    played = set(batch.episodes.filter(policy=policy).values_list("seed", flat=True))
    seeds = [seed for seed in batch.seeds if seed not in played]

    def crashed(crash: Crash) -> None:
        with attempt.writing():
            record_crash(batch, policy, crash)

    for each in play(batch.task.name, seeds, player_of(policy), on_crash=crashed) if seeds else ():
        with attempt.writing():
            store_playthrough(batch.task, policy, each, batch=batch)
        played.add(each.seed)
        attempt.progress(len(played) / len(batch.seeds), f"Playing {policy}")
    return {"episodes": len(played)}


def simulate_chosen(
    study: Study,
    judgments: int,
    teacher: str,
    seed: int,
    watcher: Watcher,
    taste: Taste | None = None,
) -> None:
    """Have simulated raters answer the pairs that the reward model asks for, up to this count."""
    pair_new_episodes(study)
    wanted = judgments - judgments_given(study)

    def report(*_: object) -> None:
        watcher(1 - missing / wanted, f"{missing:,} judgments to go")

    while (missing := judgments - judgments_given(study)) > 0:
        asked = min(missing, ASKED_AT_ONCE)
        if missing < judgments:  # the study's own pairs come first: they set policies side by side
            ask_pairs(study, asked, seed, report=report)
        if not simulate_raters(study, asked, teacher, seed, report, taste=taste):
            break


def rate_round(attempt: Attempt) -> dict[str, Any]:
    round = Round.objects.get(pk=attempt.settings["round"])
    study, teacher = round.improvement.study, round.improvement.simulate
    simulate_chosen(study, round.judgments, teacher, attempt.run.seed, attempt.progress)
    given = judgments_given(study)
    summary = f"{study} has {given:,} judgments by simulated raters ({teacher})."
    return {"study": study.name, "judgments": given, "simulated": True, "summary": summary}


def score_trial(attempt: Attempt) -> dict[str, Any]:
    """Both policies' mean learned return on the fresh seeds, and how often it favours which."""
    round = Round.objects.get(pk=attempt.settings["round"])
    assert round.trial and round.reward_model
    contested, same = contested_seeds(round.trial)
    episodes = round.trial.episodes.filter(seed__in=contested + same).order_by("seed", "policy")
    rows = list(episodes.values_list("pk", "seed"))
    scored = episode_scores(
        round.reward_model, [pk for pk, _ in rows], lambda done: attempt.progress(done, "Scoring")
    )
    # A child is recorded after its parent, so the champion comes first on each seed.
    returns = np.array([scores.returns.mean() for scores in scored]).reshape(-1, 2)
    gaps = np.diff(returns[[seed in contested for _, seed in rows[::2]]])
    champion, challenger = returns.mean(axis=0).tolist() if rows else (None, None)
    return {
        "champion": champion,
        "challenger": challenger,
        "expected_win_rate": float(np.mean(np.sign(gaps)) + 1) / 2 if contested else None,
        "summary": f"Scored {len(rows):,} episodes by {round.reward_model}.",
    }

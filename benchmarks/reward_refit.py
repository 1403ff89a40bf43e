"""The whole of `train_reward_model` on cached features, as the judgments grow."""

import resource
import sys
from random import Random

import numpy as np

from benchmarks.measuring import cpu_seconds, report, scratch_arena

SIZES = (300, 2_500, 10_000)
STEPS = 1_200  # of an episode, on average
OPINIONS_AN_EPISODE, RATERS = 2, 20


def made_up_study(judgments: int) -> str:
    """No pair twice, and pairs across seeds, which takes the most fits to measure accuracy."""
    from raters.models import Judgment, Pair, Rater, Study
    from rewardmodel.features import ACTION_WIDTH, Encoder, row_steps
    from rewardmodel.models import Features
    from trajectories.models import Episode, Policy, Task

    draw, encoder = Random(judgments), Encoder()
    task, policy = Task.objects.get(name="FindCave"), Policy.objects.get(name="random")
    study = Study.objects.create(name=f"{judgments}", task=task, world="voxel", simulated=True)
    raters = Rater.objects.bulk_create(Rater(simulated=True) for _ in range(RATERS))
    episodes = Episode.objects.bulk_create(
        Episode(
            task=task, policy=policy, world="voxel", seed=seed, steps=steps, score=draw.random()
        )
        for seed in range(100_000, 100_000 + judgments // OPINIONS_AN_EPISODE)
        for steps in [draw.randint(STEPS // 2, 3 * STEPS // 2)]
    )
    width = sum(encoder.picture_groups) + ACTION_WIDTH + 1
    noise = np.random.default_rng(0).normal(0, 0.1, (10 * STEPS, width))

    def features(episode: Episode) -> Features:
        rows = noise[draw.randrange(8 * STEPS) :][: len(row_steps(episode.steps))].astype("<f2")
        rows[-1, :8] += episode.score
        return Features(episode=episode, encoder=encoder.name, rows=len(rows), data=rows.tobytes())

    for start in range(0, len(episodes), 200):
        Features.objects.bulk_create(map(features, episodes[start : start + 200]))
    met: dict[tuple[Episode, ...], None] = {}
    while len(met) < judgments:
        met[tuple(draw.sample(episodes, 2))] = None
    common = {"study": study, "policy_a": policy, "policy_b": policy}
    pairs = Pair.objects.bulk_create(
        Pair(
            episode_a=a, episode_b=b, start_a=0, start_b=0, stop_a=a.steps, stop_b=b.steps, **common
        )
        for a, b in met
    )
    Judgment.objects.bulk_create(
        Judgment(pair=pair, task=task, rater=draw.choice(raters), verdict="ab"[b_won], **common)
        for pair in pairs
        for b_won in [(pair.episode_a.score or 0) < (pair.episode_b.score or 0)]
    )
    return study.name


def main() -> bool:
    seconds = {}
    with scratch_arena():
        from jobs.queueing import start_run
        from rewardmodel.evidence import fit_settings

        for size in (20, *SIZES):  # the first only loads the libraries
            study = made_up_study(size)
            began = cpu_seconds()
            start_run("train_reward_model", fit_settings(study), queue=False)
            seconds[size] = cpu_seconds() - began
    *smaller, most = SIZES
    for size in smaller:
        report(f"CPU seconds for {size:,} judgments", seconds[size])
    met = report(f"CPU seconds for {most:,} judgments", seconds[most], at_most=60)
    growth = seconds[most] / most / (seconds[smaller[-1]] / smaller[-1])
    met &= report(f"Time a judgment, against that at {smaller[-1]:,}", growth, at_most=1.25)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    return met & report("Peak GB", peak, at_most=2)


if __name__ == "__main__":
    sys.exit(not main())

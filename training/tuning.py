"""The run that tunes a policy's planner against a reward model."""

from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

import torch
from django.urls import reverse

from agent.hierarchy import Agent
from jobs.attempts import Attempt
from rewardmodel.models import find_reward_model
from rewardmodel.scoring import load_reward
from training.algorithms.tuning import TuningSettings, tune
from training.products import new_policy
from trajectories.catalogue import find_policy
from trajectories.checkpoints import checkpoint_address, checkpoint_path
from worlds.tasks import TASKS


def tune_planner(attempt: Attempt) -> dict[str, Any]:
    settings, seed = TuningSettings(attempt.settings["steps"]), attempt.run.seed
    parent = find_policy(attempt.settings["policy"])
    reward = find_reward_model(attempt.settings["reward_model"])
    agent = Agent.load(checkpoint_path(parent))

    def report(steps: int, curves: dict[str, float]) -> None:
        attempt.progress(steps / settings.steps, f"{steps:,} steps played")
        if curves:
            attempt.log(steps, **curves)

    torch.manual_seed(seed)
    ensemble = load_reward(reward)
    tune(agent, TASKS[reward.task.name], ensemble, settings, seed, report)

    made_by = f"tune_planner --steps {settings.steps} --seed {seed}"
    agent.manifest = replace(agent.manifest, world="voxel", made_by=made_by)
    raters = "simulated raters" if reward.simulated else "people"
    description = f"{parent} with its planner tuned on {reward}, which learned from {raters}."
    with new_policy(attempt, agent, description, parent) as result:
        query = urlencode({"task": reward.task, "policy": result["policy"], "against": parent})
        compare = {
            "label": f"Compare it with {parent}",
            "url": f"{reverse('training:evaluate')}?{query}",
        }
        result["links"].insert(0, compare)
        return attempt.finish(result | {"parent_checkpoint": checkpoint_address(parent)})

"""Runs in imitation's own environment: trains its network, and prints each epoch's scores."""

import json
import sys
import time

import numpy as np
import torch
from gymnasium import spaces
from imitation.algorithms import preference_comparisons as comparisons
from imitation.data.types import TrajectoryWithRew
from imitation.rewards.reward_nets import CnnRewardNet
from imitation.util import logger

data, settings = np.load(sys.argv[1]), json.loads(sys.argv[2])
torch.set_num_threads(1)
torch.manual_seed(0)
frames = data["frames"]  # [clips, frames, 64, 64, 3]
length = frames.shape[1]
# A fragment has one observation more than steps, and only those before a step are scored.
fragments = [
    TrajectoryWithRew(
        np.concatenate([clip, clip[-1:]]), np.zeros(length, int), None, True, np.zeros(length)
    )
    for clip in frames
]
dataset = comparisons.PreferenceDataset()
dataset.push([(fragments[a], fragments[b]) for a, b in data["pairs"]], data["labels"])
network = CnnRewardNet(
    spaces.Box(0, 255, frames.shape[2:], np.uint8),
    spaces.Discrete(2),
    use_action=False,
    use_done=True,
    hid_channels=settings["channels"],
    stride=2,
    padding=1,
)
trainer = comparisons.BasicRewardTrainer(
    comparisons.PreferenceModel(network),
    comparisons.CrossEntropyRewardLoss(),
    np.random.default_rng(0),
    batch_size=settings["batch"],
    lr=settings["rate"],
    custom_logger=logger.configure(sys.argv[3], []),
)
last, spent = np.arange(length) == length - 1, 0.0
for _ in range(settings["epochs"]):
    began = time.process_time()
    trainer.train(dataset)
    spent += time.process_time() - began
    worth = [
        float(network.predict(clip, np.zeros(length, int), clip, last).sum())
        for clip in frames[data["held_out"]]
    ]
    print(json.dumps({"seconds": spent, "worth": worth}))

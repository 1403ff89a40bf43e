"""What the runs of reinforcement learning on a rewarded task share."""

"""What all reinforcement learning on the rewarded tasks shares, whatever its levels."""

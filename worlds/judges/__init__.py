"""Each task's rubric, computed from the voxel world's state."""

"""Scripted players that see the voxel world's state and act through its keys and mouse."""

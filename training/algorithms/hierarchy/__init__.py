"""Hierarchical reinforcement learning: one module for each mechanism."""

"""The run of hierarchical reinforcement learning, its form and its API."""

"""The flat baselines as a run, with its form and its API."""

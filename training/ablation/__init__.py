"""The grid of agents that each lack one part, as ordinary runs, and its report."""

"""Watching an episode while a worker plays it."""

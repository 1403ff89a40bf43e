"""Runs that make policies: cloning, planner tuning and evaluation."""

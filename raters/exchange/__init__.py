"""Judgment files, in and out."""

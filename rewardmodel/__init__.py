"""Learns a reward from judgments: features, an ensemble, and its fit."""

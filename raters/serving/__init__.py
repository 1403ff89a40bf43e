"""Handing pairs to raters and taking their answers back, for people and simulations alike."""

"""The built-in block world: deterministic from its seed and the actions taken."""

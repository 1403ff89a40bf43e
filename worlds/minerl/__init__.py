"""The real game, through MineRL 1.0 in an interpreter of its own."""

"""Looking after an install's data: backup, restore, clean-up and erasure."""

"""Studies, the people who rate in them, their judgments, and the rankings that follow."""

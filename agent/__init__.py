"""The three-level agent: planner, skills and motor policy. Importing this loads no torch."""

"""Looking into a policy: why its planner chose as it did, and what it does in a crowd."""

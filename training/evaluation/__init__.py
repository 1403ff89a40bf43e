"""Having the task's judge score a policy, and the report of that."""

from training.evaluation.outcomes import Outcome, compare, findings, tally

__all__ = ["Outcome", "compare", "findings", "tally"]

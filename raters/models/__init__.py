from raters.models.judgments import DECIDED, Judgment, Verdict, counted_judgments
from raters.models.pairs import Assignment, Clip, Pair, Role
from raters.models.people import Enrolment, Invitation, Rater
from raters.models.studies import Example, Study

__all__ = [
    "DECIDED",
    "Assignment",
    "Clip",
    "Enrolment",
    "Example",
    "Invitation",
    "Judgment",
    "Pair",
    "Rater",
    "Role",
    "Study",
    "Verdict",
    "counted_judgments",
]

"""The queries that every judgment runs, most of them under the study's lock.

They have few joins, since PostgreSQL takes ten times as long to plan one as to run it. Everything
rarer uses the ORM.
"""

from collections.abc import Sequence

from django.db import connection

from raters.models import Assignment, Enrolment, Pair, Rater, Study
from raters.serving.round_trips import Write
from raters.serving.rows import run, select, select_joined, slots

_PAIRED = "JOIN raters_pair p ON p.id = a.pair_id"


def lock_study(study_id: int) -> Study:
    _lock(study_id)
    for study in select(Study, "WHERE t.id = %s", [study_id]):
        return study
    raise Study.DoesNotExist


def lock_enrolment(enrolment: Enrolment) -> tuple[Enrolment, list[Assignment]]:
    """Lock its study. Give it as it now stands, with its study and rater, and what it holds."""
    _lock(enrolment.study_id)
    found = select_joined(
        {"e": Enrolment, "s": Study, "r": Rater, "a": Assignment, "p": Pair},
        f"""raters_enrolment e
        JOIN raters_study s ON s.id = e.study_id
        JOIN raters_rater r ON r.id = e.rater_id
        LEFT JOIN raters_assignment a ON a.enrolment_id = e.id AND a.expires_at IS NOT NULL
        LEFT {_PAIRED} WHERE e.id = %s""",
        [enrolment.pk],
    )
    fresh, fresh.study, fresh.rater = found[0][:3]
    return fresh, [_paired(assignment, pair) for *_, assignment, pair in found if assignment]


def with_named(
    enrolment: Enrolment, held: list[Assignment], tokens: Sequence[str]
) -> list[Assignment]:
    """Those that the rater holds, and their others of these tokens, oldest first."""
    if others := list(set(tokens) - {assignment.token for assignment in held}):
        source = f"raters_assignment a {_PAIRED} WHERE a.token IN ({slots(others)})"
        named = select_joined({"a": Assignment, "p": Pair}, source, others)
        held = held + [_paired(*row) for row in named if row[0].enrolment_id == enrolment.pk]
    return sorted(held, key=lambda assignment: (assignment.leased_at, assignment.pk))


def find_enrolment(study_key: str, user_id: int | None, pseudonym: str | None) -> Enrolment | None:
    """An account holder's, or with no `user_id` a guest's."""
    study = "SELECT s.id FROM raters_study s WHERE s.key = %s"
    clause = f"WHERE t.study_id = ({study}) AND t.rater_id = ({_visitor(user_id)})"
    found = select(Enrolment, clause, [study_key, user_id or pseudonym])
    return found[0] if found else None


def shown_video(token: str, side: str, user_id: int | None, pseudonym: str | None) -> str:
    """The stored name of the video on one side of this visitor's assignment, or else ""."""
    episode = """SELECT CASE WHEN a.swapped = %s THEN episode_a_id ELSE episode_b_id END
        FROM raters_pair WHERE id = a.pair_id"""
    rater = "SELECT rater_id FROM raters_enrolment WHERE id = a.enrolment_id"
    found = run(
        f"""SELECT (SELECT video FROM trajectories_episode WHERE id = ({episode}))
        FROM raters_assignment a WHERE a.token = %s AND ({rater}) = ({_visitor(user_id)})""",
        [side == "right", token, user_id or pseudonym],
    )
    return found[0][0] if found else ""


def next_unseen(enrolment: Enrolment, matchup: tuple[int, int] | None = None) -> Pair | None:
    """The first wanted pair that this rater has not been given, of one matchup or of any."""
    order = "ORDER BY t.priority DESC, t.turn"
    if matchup:
        order = "AND t.policy_a_id = %s AND t.policy_b_id = %s ORDER BY t.turn"
    # As a scalar subquery it is one index probe a pair. Given NOT EXISTS, PostgreSQL may instead
    # read all that the rater ever answered.
    seen = (
        "SELECT 1 FROM raters_assignment a WHERE a.enrolment_id = %s AND a.pair_id = t.id LIMIT 1"
    )
    found = select(
        Pair,
        f"WHERE t.study_id = %s AND t.wanted AND ({seen}) IS NULL {order} LIMIT 1",
        [enrolment.study_id, enrolment.pk, *(matchup or ())],
    )
    return found[0] if found else None


def _lock(study_id: int) -> None:
    """A statement of its own, so that the next one sees all that the last holder wrote."""
    if connection.vendor == "postgresql":  # SQLite has one writer at a time anyway
        run(Write("SELECT 1 FROM raters_study WHERE id = %s FOR NO KEY UPDATE"), [study_id])


def _paired(assignment: Assignment, pair: Pair) -> Assignment:
    assignment.pair = pair
    return assignment


def _visitor(user_id: int | None) -> str:
    known = "r.user_id = %s" if user_id else "r.pseudonym = %s AND r.user_id IS NULL"
    return f"SELECT r.id FROM raters_rater r WHERE {known}"

"""Simulated raters: B-Pref's six teachers, answering from the judge's stored per-step scores."""

import math
from collections import deque
from collections.abc import Callable
from functools import lru_cache, partial
from itertools import count
from random import Random
from typing import Any, NamedTuple

import numpy as np
from django.db import transaction
from django.db.models import Q

from jobs.attempts import Attempt
from raters.duels import duel_result
from raters.models import Assignment, Enrolment, Rater, Study
from raters.pairing import pair_new_episodes
from raters.serving import leases, statements
from raters.serving.answers import (
    MAX_MOMENTS,
    SIDES,
    Answer,
    Choice,
    Moment,
    RubricAnswers,
    translate_side,
)
from raters.serving.ledger import locked, update_wanted
from raters.serving.recording import Status
from raters.serving.turns import take_turn
from raters.studies import find_study
from trajectories.models import Trace
from worlds.errors import UserError
from worlds.playthrough import TIE_MARGIN
from worlds.tasks import STEPS_PER_SECOND

TEACHERS = ("oracle", "noisy", "mistaken", "skipping", "equal", "myopic")
PANEL = 8  # raters who take turns; one who has seen every pair is replaced
MAX_JUDGMENTS = 1_000_000
MISTAKE_RATE = 0.1
POOR = 1.0  # a clip worth less shows nothing good; an episode is worth about 0 to 10
SMALL_GAP = 1.0  # what the `equal` teacher calls a tie
MYOPIA = 0.9  # discount a step, back from the clip's end

Taste = Callable[[int], np.ndarray]  # from an episode's id, the worth of each of its steps


class _Judged(NamedTuple):
    scores: np.ndarray  # float32 [steps]
    rubric: dict[str, bool]


def prefer(teacher: str, left: np.ndarray, right: np.ndarray, rng: Random) -> Choice:
    """This teacher's choice between two clips, given the judge's scores for their steps."""
    if teacher == "myopic":
        left, right = (clip * MYOPIA ** np.arange(len(clip))[::-1] for clip in (left, right))
    gap, best = float(left.sum() - right.sum()), float(max(left.sum(), right.sum()))
    if teacher == "noisy":
        return "left" if rng.random() < (1 + math.tanh(gap / 2)) / 2 else "right"
    if teacher == "skipping" and best < POOR:
        return "unsure"
    if abs(gap) < (SMALL_GAP if teacher == "equal" else TIE_MARGIN):
        return "both_bad" if best < POOR else "tie"
    mistaken = teacher == "mistaken" and rng.random() < MISTAKE_RATE
    return "left" if (gap > 0) != mistaken else "right"


def check_simulation(judgments: int, teacher: str) -> None:
    if teacher not in TEACHERS:
        raise UserError(f"There is no teacher {teacher!r}. There are: {', '.join(TEACHERS)}.")
    if not 0 < judgments <= MAX_JUDGMENTS:
        raise UserError(f"Simulate 1 to {MAX_JUDGMENTS:,} judgments.")


def check_for_simulation(study: Study) -> None:
    """Refuse a study in which people have answered, or which they have joined by a link."""
    if not study.simulated and study.judgments.exists():
        raise UserError(
            f"People have rated in {study.name!r}, and their judgments are never mixed with "
            "simulated ones. Create another study."
        )
    if not study.simulated and study.enrolments.filter(rater__user=None).exists():
        raise UserError(
            f"Invited raters have joined {study.name!r}, and simulating would shut them out. "
            "Create another study."
        )


def simulate_raters(
    study: Study,
    judgments: int,
    teacher: str = "oracle",
    seed: int = 0,
    watcher: Callable[[float, str], None] | None = None,
    *,
    made: int = 0,
    keep: Callable[[int], None] | None = None,
    taste: Taste | None = None,
) -> int:
    """Add this many judgments, or as many as the study still wants, and say how many that was.

    `keep` is given the count in each judgment's own commit. Pass it back as `made` to carry on.
    With a `taste`, the raters go by that in place of the judge's scores.
    """
    check_simulation(judgments, teacher)
    _hand_over(study)
    rng = Random(f"{seed} {study.answered}")
    judged = lru_cache(maxsize=4_096)(partial(_judged, taste))
    recruits = (_recruit(study, f"{teacher} {number}") for number in count(1))
    panel: deque[Enrolment] = deque()
    while made < judgments:
        enrolment = next(recruits) if len(panel) < PANEL else panel.popleft()
        turn = take_turn(enrolment, hold=1, rng=rng)
        if not turn.assignments:
            if turn.enrolment.answered == 0 and not turn.enrolment.rater.excluded:
                break  # not even a newcomer is given anything
            continue
        answer = _answer(study, turn.assignments[0], teacher, judged, rng)
        with transaction.atomic():
            before = statements.lock_study(study.pk).answered
            turn = take_turn(enrolment, [answer], hold=0, rng=rng)
            assert turn.receipts[0].status == Status.STORED
            made += turn.study.answered - before
            if keep:
                keep(made)
        panel.append(enrolment)
        if watcher:
            watcher(made / judgments, f"{made} judgments")
    Rater.objects.filter(
        simulated=True, enrolments__study=study, enrolments__assignments=None
    ).delete()
    study.refresh_from_db()
    return made


def run_simulation(attempt: Attempt) -> dict[str, Any]:
    name, asked, teacher = (attempt.settings[key] for key in ("study", "judgments", "teacher"))
    study = find_study(name)
    was_for_people = not study.simulated
    made = simulate_raters(
        study,
        asked,
        teacher,
        attempt.run.seed,
        attempt.progress,
        made=attempt.job.result.get("judgments", 0),
        keep=lambda made: attempt.keep({"judgments": made}),
    )
    summary = f"Simulated raters ({teacher}) made {made:,} judgments."
    if study.kind == Study.Kind.DUEL:
        summary += f" {duel_result(study).sentence}"
    elif made < asked:
        summary += " The study wants no more."
    if was_for_people:
        summary += " From now on it is closed to people."
    return {"study": study.name, "judgments": made, "simulated": True, "summary": summary}


def _hand_over(study: Study) -> None:
    """Make it a study of simulated raters, if it can be one."""
    if study.kind == Study.Kind.IMPORTED or study.state in (Study.State.DRAFT, Study.State.PAUSED):
        raise UserError(f"The study {study.name!r} is not open, so nobody can rate in it.")
    pair_new_episodes(study)
    with locked(study.pk) as current:
        check_for_simulation(current)
        if not current.pairs.exists():
            raise UserError(
                f"The study {study.name!r} has no pairs. Roll its policies out on the same seeds."
            )
        unjudged = Q(episode_a__score=None) | Q(episode_b__score=None)
        if current.pairs.filter(unjudged).exists():
            raise UserError(
                f"The study {study.name!r} has episodes that no judge has scored, such as "
                "imported video. Only people can rate those."
            )
        if not current.simulated:
            people = Assignment.objects.filter(enrolment__study=current)
            leases.release(current, people.filter(state=Assignment.State.LEASED))
            people.delete()
            current.simulated = True
            current.save(update_fields=["simulated"])
            current.pairs.update(ready=True)
            update_wanted(current, current.pairs.all())
    study.refresh_from_db()


def _recruit(study: Study, label: str) -> Enrolment:
    enrolment = study.enrolments.filter(rater__simulated=True, rater__label=label).first()
    return enrolment or study.enrolments.create(
        rater=Rater.objects.create(label=label, simulated=True), releasable=True, briefed=True
    )


def _judged(taste: Taste | None, episode_id: int) -> _Judged:
    scores, rubric = Trace.objects.values_list("scores", "rubric").get(episode=episode_id)
    return _Judged(taste(episode_id) if taste else np.frombuffer(scores or b"", "<f4"), rubric)


def _answer(
    study: Study,
    assignment: Assignment,
    teacher: str,
    judged: Callable[[int], _Judged],
    rng: Random,
) -> Answer:
    clips, moments = {}, []
    rubric: dict[str, dict[str, Any]] = {}
    for side in SIDES:
        episode_id, start, stop = assignment.pair.clip(translate_side(side, assignment.swapped))
        episode = judged(episode_id)
        clips[side] = scores = episode.scores[start:stop]
        if study.ask_rubric and len(scores) == len(episode.scores):
            rubric[side] = episode.rubric
        if study.ask_moments:
            moments += [
                Moment(side, step / STEPS_PER_SECOND, bool(scores[step] > 0))
                for step in np.flatnonzero(abs(scores) >= POOR)[: MAX_MOMENTS // 2].tolist()
            ]
    choice = prefer(teacher, clips["left"], clips["right"], rng)
    return Answer(assignment.token, choice, rubric=RubricAnswers(**rubric), moments=tuple(moments))

"""The final report. Each round's part is written when it ends, and nothing later can change it."""

import hashlib
import json
from typing import Any

from django.core.serializers.json import DjangoJSONEncoder
from django.db.models import Count, QuerySet

from raters.models import Judgment, Rater, Study, counted_judgments
from rewardmodel.models import RewardModel
from training.rounds.batches import contested_seeds
from training.rounds.models import Improvement, Round
from trajectories.checkpoints import checkpoint_path
from trajectories.models import Policy

FORMAT = "basalt-arena-report/1"
PLAN = ("planned_rounds", "judgments", "simulate", "rated_seeds", "duel_seeds", "steps", "seed")
MARKS = (
    *("champion_reward", "challenger_reward", "expected_win_rate"),
    *("outcome", "win_rate", "low", "high", "decided", "sentence", "warning"),
)
_CLIP = ("episode", "start", "stop")


def record_of(round: Round) -> dict[str, Any]:
    assert round.reward_model and round.challenger
    return {
        "number": round.number,
        "champion": _policy(round.champion),
        "challenger": _policy(round.challenger),
        **{name: getattr(round, name) for name in MARKS},
        "changes": round.challenger.run.result["changes"] if round.challenger.run else [],
        "reward_model": _reward(round.reward_model, round.improvement.study),
        "trial": _trial(round),
        "duel": _duel(round.duel) if round.duel else None,
    }


def freeze(improvement: Improvement) -> None:
    study = improvement.study
    report = {
        "format": FORMAT,
        "study": study.name,
        "task": str(study.task),
        "world": study.world,
        "simulated": bool(improvement.simulate),
        "started_at": improvement.created_at,
        "finished_at": improvement.finished_at,
        "plan": {name: getattr(improvement, name) for name in PLAN},
        "policy": _policy(improvement.policy),
        "champion": _policy(improvement.champion),
        "rounds": [round.record for round in improvement.rounds.filter(stage=Round.Stage.OVER)],
    }
    improvement.report = json.dumps(report, cls=DjangoJSONEncoder)
    improvement.report_sha256 = hashlib.sha256(improvement.report.encode()).hexdigest()


def _policy(policy: Policy) -> dict[str, str]:
    if policy.sha256:
        return {"name": policy.name, "sha256": policy.sha256}
    with checkpoint_path(policy).open("rb") as shipped:
        return {"name": policy.name, "sha256": hashlib.file_digest(shipped, "sha256").hexdigest()}


def _reward(model: RewardModel, study: Study) -> dict[str, Any]:
    seen = {pk: (revision, weight) for pk, revision, weight, *_ in model.judgments}
    judgments = []
    for answer in _answers(study.judgments.all()):
        earlier = {each["revision"]: each["verdict"] for each in answer.pop("earlier") or []}
        if answer["id"] in seen:
            revision, weight = seen[answer["id"]]
            verdict = earlier.get(revision, answer["verdict"])
            judgments.append(answer | {"revision": revision, "verdict": verdict, "weight": weight})
    return {
        "name": model.name,
        "sha256": model.sha256,
        "encoder": model.encoder,
        "code": model.recipe.get("code"),
        "held_out_accuracy": model.held_out_accuracy,
        "judgments": judgments,
        "exclusions": _exclusions(study),
    }


def _trial(round: Round) -> dict[str, list[int]] | None:
    if round.trial is None:
        return None
    contested, same = contested_seeds(round.trial)
    lost = sorted(set(round.trial.seeds) - {*contested, *same})
    return {"contested_seeds": contested, "identical_seeds": same, "crashed_seeds": lost}


def _duel(duel: Study) -> dict[str, Any]:
    counted = counted_judgments(duel, unsure=True)
    if duel.decided_at is not None:
        counted = counted.filter(pk__lte=duel.decided_at)
    judgments = _answers(counted)
    for answer in judgments:
        del answer["earlier"]
    return {"study": duel.name, "judgments": judgments, "exclusions": _exclusions(duel)}


def _answers(judgments: QuerySet[Judgment]) -> list[dict[str, Any]]:
    """Raters go by their pseudonyms, and what they wrote is left out."""
    clips = {f"{part}_{side}": f"pair__{part}_{side}" for side in "ab" for part in _CLIP}
    columns = {
        **{name: name for name in ("id", "revision", "verdict", "seed", "earlier")},
        "rater": "rater__pseudonym",
        "policy_a": "policy_a__name",
        "policy_b": "policy_b__name",
        **clips,
    }
    rows = judgments.order_by("pk").values_list(*columns.values())
    return [dict(zip(columns, row, strict=True)) for row in rows]


def _exclusions(study: Study) -> dict[str, Any]:
    excluded = Rater.objects.filter(excluded=True, judgments__study=study).order_by("pk")
    rows = excluded.values_list("pseudonym", "exclusion_reason").annotate(Count("judgments"))
    withheld = study.pairs.filter(withheld=True).order_by("pk")
    return {
        "raters": [dict(zip(("rater", "reason", "judgments"), row, strict=True)) for row in rows],
        "withheld_pairs": list(withheld.values_list("pk", flat=True)),
    }

"""Work for the reward model that the web process can order without loading torch."""

from collections.abc import Sequence
from typing import Any

from django.db.models import BigAutoField

from raters.models import Study
from raters.studies import find_study
from rewardmodel.models import find_reward_model
from trajectories.catalogue import find_policy
from trajectories.models import Episode
from worlds.errors import UserError

MOST_SCORED = 10_000
PAIRS, MOST_PAIRS = 40, 1_000  # chosen at once


def scoring_settings(
    reward_model: str, episodes: Sequence[int] = (), policy: str | None = None
) -> dict[str, Any]:
    """The settings of a `score_episodes` run: these episodes, or the policy's newest."""
    model = find_reward_model(reward_model)
    if bool(episodes) == bool(policy):
        raise UserError("Name either episodes or a policy.")
    if len(episodes) > MOST_SCORED:
        raise UserError(f"Score at most {MOST_SCORED:,} episodes at once.")
    if wild := [pk for pk in episodes if not 0 < pk <= BigAutoField.MAX_BIGINT]:
        raise UserError(f"There is no episode {wild[0]}.")
    known = Episode.objects.filter(task=model.task_id, world=model.world, steps__gt=0)
    chosen = known.filter(policy=find_policy(policy)) if policy else known.filter(pk__in=episodes)
    ids = list(chosen.order_by("-pk").values_list("pk", flat=True)[:MOST_SCORED])
    place = f"of {model.task} in the {model.world} world, which {model} was fitted on"
    if strangers := set(episodes) - set(ids):
        raise UserError(f"There is no episode {min(strangers)} {place}.")
    if not ids:
        raise UserError(f"{policy!r} has no episodes {place}.")
    return {"reward_model": model.name, "episodes": ids}


def check_steerable(study: Study) -> None:
    if study.kind == Study.Kind.DUEL:
        raise UserError(f"{study.name!r} is the proof of a policy, so no model may pick its pairs.")
    if study.kind == Study.Kind.IMPORTED:
        raise UserError(f"{study.name!r} holds imported judgments, and shows no pairs.")


def choice_settings(study: str, count: int = PAIRS) -> dict[str, Any]:
    """The settings of a `choose_pairs` run."""
    check_steerable(found := find_study(study))
    if not 0 < count <= MOST_PAIRS:
        raise UserError(f"Choose 1 to {MOST_PAIRS:,} pairs.")
    return {"study": found.name, "count": count}

"""Which actions cloning may learn from: those recorded, or else those inferred from the video."""

import numpy as np
from django.db.models import Exists, OuterRef, Q

from training.models import InferredActions
from trajectories.models import Episode
from worlds.actions import ACTION_DTYPE

# Filters of episodes. None of them repeats a row.
RECORDED = Q(trace__actions__isnull=False)
CLONABLE = RECORDED | Q(Exists(InferredActions.objects.filter(episode=OuterRef("pk"))))


def actions_to_clone(episode: Episode) -> np.ndarray | None:
    """ACTION_DTYPE [steps]: the recorded actions, else the newest inferred ones, else None."""
    if (recorded := episode.actions) is not None:
        return recorded
    newest = episode.inferred.order_by("pk").last()
    return None if newest is None else np.frombuffer(newest.actions, ACTION_DTYPE)

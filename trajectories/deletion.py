"""Removing an episode that nothing relies on."""

from functools import partial

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import ProtectedError

from trajectories.gallery.stills import still_name
from trajectories.models import Episode
from worlds.errors import UserError


def delete_episode(episode: Episode) -> None:
    """Its video and picture go with it. Files that were registered in place are never touched."""
    if episode.batch_id is not None:
        raise UserError(f"{episode} is part of a batch. Only imported episodes can be deleted.")
    try:
        Episode.objects.filter(pk=episode.pk).delete()
    except ProtectedError:
        raise UserError(f"{episode} is used by a study, so it has to stay.") from None
    for name in filter(None, (episode.video.name, still_name(episode))):
        transaction.on_commit(partial(default_storage.delete, name))

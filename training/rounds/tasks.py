"""What the scheduler runs for rounds."""

from celery import shared_task
from django.db import close_old_connections

from training.rounds.stages import advance_all


@shared_task(name="training.advance")
def advance() -> None:
    close_old_connections()
    advance_all()

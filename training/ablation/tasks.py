"""What the scheduler runs for ablations."""

from celery import shared_task
from django.db import close_old_connections

from training.ablation.moves import advance_all


@shared_task(name="training.advance_ablations")
def advance() -> None:
    close_old_connections()
    advance_all()

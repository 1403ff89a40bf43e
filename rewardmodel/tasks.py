"""What the scheduler runs."""

from celery import shared_task
from django.db import close_old_connections

from rewardmodel.steering import order_choices


@shared_task(name="rewardmodel.steer")
def steer() -> None:
    close_old_connections()
    order_choices()

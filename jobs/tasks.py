"""What Celery runs."""

from celery import shared_task

from jobs import attempts


@shared_task(name="jobs.execute")
def execute(job_id: int) -> None:
    attempts.execute(job_id)

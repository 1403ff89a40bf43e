"""The Celery app of the workers and the scheduler."""

import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "arena.settings")
app = Celery("arena", include=["jobs.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")

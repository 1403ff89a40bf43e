"""The web server's entry point."""

import gc
import os
import sys
from importlib import import_module

import django
from django.conf import settings

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "arena.settings")
django.setup(set_prefix=False)

from arena.security.fairness import FairApplication  # noqa: E402

application = FairApplication()
import_module(settings.ROOT_URLCONF)  # before the fork, so that no first request is slow
# A thread that holds a study's lock needs the GIL back after each statement, and must not queue.
sys.setswitchinterval(0.0005)
gc.freeze()  # or each full collection stops all requests to walk what was just imported

"""The product's settings on a throwaway data folder, whatever the environment points at."""

import atexit
import os
import shutil
import tempfile

_home = tempfile.mkdtemp(prefix="arena-tests-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)
for _name in [name for name in os.environ if name.startswith("ARENA_")]:
    del os.environ[_name]
os.environ.update(ARENA_HOME=_home, DATABASE_URL="", REDIS_URL="")
os.environ["OMP_NUM_THREADS"] = "1"  # the tests run side by side, a process on each core
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"  # Playwright keeps an event loop in the main thread

from arena.settings import *  # noqa: E402, F403
from arena.settings import DATABASES  # noqa: E402

# Child processes inherit ARENA_HOME, and so open the very database that the tests use.
os.environ["DJANGO_SETTINGS_MODULE"] = "arena.settings"
DATABASES["default"]["TEST"] = {"NAME": str(DATABASES["default"]["NAME"])}
DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]

"""The `basalt-arena` command, which is also `manage.py`."""

import atexit
import gc
import os

from django.core.management import execute_from_command_line


def main() -> None:
    # A quarter of a short command's time went on collecting what its imports had just made.
    gc.set_threshold(7_000)
    atexit.register(gc.freeze)
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "arena.settings")
    execute_from_command_line()


if __name__ == "__main__":
    main()

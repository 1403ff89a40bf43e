"""gunicorn's settings: `gunicorn --config python:arena.webserver --bind ADDRESS`."""

import os

wsgi_app = "arena.wsgi"
preload_app = True
workers = int(os.environ.get("ARENA_WEB_PROCESSES") or min(os.cpu_count() or 1, 4))
# Threads, because a browser holds a connection open for as long as it reads a video.
worker_class = "gthread"
threads = 8
graceful_timeout = 2
loglevel = "warning"
control_socket_disable = True

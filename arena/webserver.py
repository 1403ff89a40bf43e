"""gunicorn's settings: `gunicorn --config python:arena.webserver --bind ADDRESS`."""

import os

wsgi_app = "arena.wsgi"
preload_app = True
workers = int(os.environ.get("ARENA_WEB_PROCESSES") or min(os.cpu_count() or 1, 4))
# These only wait and send. arena/security/fairness.py has the few that run Django.
worker_class = "gthread"
threads = 128
if os.environ.get("ARENA_URL", "").startswith("https://"):
    # Longer than a proxy keeps an idle connection, or it may send an answer down one that closes.
    keepalive = 130
graceful_timeout = 2
loglevel = "warning"
control_socket_disable = True

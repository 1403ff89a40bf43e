"""Every console page and API list with 100,000 made-up episodes, through the whole Django stack.

`--postgres` measures on a throwaway PostgreSQL server instead of SQLite.
"""

import argparse
import sys
import time
from contextlib import ExitStack
from statistics import median

from benchmarks.measuring import report, scratch_arena
from benchmarks.servers import postgres_server

PAGE_MILLISECONDS = 200
VISITS = 5


def measure(episodes: int) -> bool:
    from django.contrib.auth.models import User
    from django.db import connection
    from django.test import Client

    from benchmarks.made_up import fill
    from tests.arena.routes import readable

    operator = User.objects.create_user("operator", is_staff=True)
    ids, client = fill(operator, episodes), Client(headers={"host": "localhost"})
    client.force_login(operator)
    if connection.vendor == "postgresql":
        connection.cursor().execute("VACUUM ANALYZE")  # as autovacuum would have by now

    def milliseconds(address: str) -> float:
        start = time.perf_counter()
        assert client.get(address).status_code == 200, address
        return 1000 * (time.perf_counter() - start)

    print(f"{episodes:,} episodes on {connection.display_name}; median milliseconds of {VISITS}")
    times = {url: median(milliseconds(url) for _ in range(VISITS)) for url in readable(ids)}
    for url in sorted(times, key=times.__getitem__):
        report(url, times[url])
    pages = [took for url, took in times.items() if url == "/api/" or not url.startswith("/api/")]
    return report(f"The slowest of the {len(pages)} pages", max(pages), at_most=PAGE_MILLISECONDS)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=100_000)
    parser.add_argument("--postgres", action="store_true")
    options = parser.parse_args()
    with ExitStack() as stack:
        url = stack.enter_context(postgres_server()).create() if options.postgres else ""
        stack.enter_context(scratch_arena(url))
        sys.exit(not measure(options.episodes))

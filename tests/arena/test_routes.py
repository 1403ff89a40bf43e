import subprocess
import sys
from collections import defaultdict
from urllib.parse import urlsplit

from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import URLResolver, get_resolver, resolve

from arena.models import AuditEntry
from benchmarks.made_up import fill
from tests.arena.routes import FOR_OPERATORS, FOR_OTHERS_TOO, readable, rows


def status_of(user, method, address):
    """What one request gets. Whatever it changes is undone."""
    with transaction.atomic():
        client = Client()
        if user:
            client.force_login(user)
        response = client.generic(method, address)
        transaction.set_rollback(True)
    return response.status_code, response.get("Location", "")


def routes(patterns, prefix=""):
    for each in patterns:
        route = prefix + str(each.pattern).replace("^", "")
        if not isinstance(each, URLResolver):
            yield route
        elif each.namespace != "admin":
            yield from routes(each.url_patterns, route)


def test_the_table_has_every_route():
    listed = rows(FOR_OPERATORS + FOR_OTHERS_TOO, defaultdict(int))
    reached = {resolve(urlsplit(address).path).route.replace("^", "") for _, address, _ in listed}
    missing = set(routes(get_resolver().url_patterns)) - reached
    assert not missing, "add these to tests/arena/routes.py"


def test_strangers_and_raters_are_refused_whatever_the_method(ids, django_user_model):
    stranger, rater = Client(), Client()
    rater.force_login(django_user_model.objects.create_user("rater"))
    for _, address, _ in rows(FOR_OPERATORS, ids):
        for method in ("GET", "POST", "PATCH", "DELETE"):
            assert rater.generic(method, address).status_code == 403, (method, address)
            response = stranger.generic(method, address)
            if resolve(urlsplit(address).path).namespace == "api":
                assert response.status_code == 401, (method, address)
            else:
                assert response["Location"].startswith("/sign-in/"), (method, address)


def test_each_role_gets_what_the_table_says(ids, operator, django_user_model):
    users = [None, django_user_model.objects.create_user("rater"), operator]
    wrong = {}
    for method, address, statuses in rows(FOR_OPERATORS + FOR_OTHERS_TOO, ids):
        answers = [status_of(user, method, address) for user in users[-len(statuses) :]]
        if [status for status, _ in answers] != statuses:
            wrong[method, address] = answers
    assert not wrong, "\n".join(map(str, wrong.items()))


def test_no_page_makes_more_queries_when_there_is_more(console, operator, ids):
    def counts(ids):
        for address in readable(ids):
            console.get(address)  # fills any cache
            with CaptureQueriesContext(connection) as queries:
                console.get(address)
            yield address, len(queries)

    AuditEntry.objects.create(operator="operator", done=True)  # an empty page needs a query less
    few = list(counts(ids))
    more = counts([fill(operator, episodes) for episodes in (30, 120)][-1])
    assert not {page: (a, b) for (page, a), (_, b) in zip(few, more, strict=True) if b > a}


VISIT_EVERY_ROUTE = """
import sys
from benchmarks.measuring import scratch_arena

with scratch_arena():
    import arena.wsgi
    from django.contrib.auth.models import User
    from django.test import Client
    from benchmarks.made_up import fill
    from tests.arena.routes import FOR_OPERATORS, FOR_OTHERS_TOO, rows

    operator = User.objects.create_user("operator", is_staff=True)
    ids, client = fill(operator, 20), Client(headers={"host": "localhost"})
    client.force_login(operator)
    for method, address, _ in rows(FOR_OPERATORS + FOR_OTHERS_TOO.replace("/sign-out/", "/"), ids):
        client.generic(method, address)
    starter = {"task": "FindCave", "policy": "starter", "policies": ["starter"], "seeds": "1"}
    orders = {
        "batches": starter,
        "training/evaluate": starter,
        "training/tune": {**starter, "reward_model": ids["reward_name"], "name": "new"},
    }
    for address, order in orders.items():
        assert client.post(f"/api/{address}/", order, "application/json").status_code in (201, 202)
print(sorted({"torch", "numba"} & set(sys.modules)))
"""


def test_the_web_process_never_imports_torch_or_numba(settings):
    command = [sys.executable, "-c", VISIT_EVERY_ROUTE]
    done = subprocess.run(command, cwd=settings.SOURCE, capture_output=True, text=True)
    assert done.stdout == "[]\n", done.stderr

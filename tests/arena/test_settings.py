import stat
import subprocess
from concurrent.futures import ThreadPoolExecutor

from django.core.management import call_command

from arena.home import stored_secret
from benchmarks.servers import MANAGE


def test_the_migrations_match_the_models(db):
    call_command("makemigrations", "--check", "--dry-run", verbosity=0)


def test_processes_that_start_together_share_one_private_secret(tmp_path):
    with ThreadPoolExecutor(8) as pool:
        [secret] = set(pool.map(stored_secret, [tmp_path] * 8))
    [file] = tmp_path.iterdir()
    assert len(secret) >= 50 and stat.S_IMODE(file.stat().st_mode) == 0o600


def test_behind_tls_djangos_deployment_check_is_clean(monkeypatch):
    monkeypatch.setenv("ARENA_URL", "https://arena.example.org")
    command = [*MANAGE, "check", "--deploy", "--fail-level", "WARNING", "--tag", "security"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_numpy_starts_no_threads_of_its_own(monkeypatch):
    monkeypatch.delenv("OPENBLAS_NUM_THREADS", raising=False)
    count = "import numpy, psutil; print(psutil.Process().num_threads())"
    done = subprocess.run([*MANAGE, "shell", "--no-imports", "-c", count], capture_output=True)
    assert done.stdout.split() == [b"1"], done.stderr


def test_a_redis_behind_tls_must_show_a_good_certificate(monkeypatch):
    monkeypatch.setenv("REDIS_URL", "rediss://127.0.0.1:6380/0")
    asked = "from arena.celery import app; print(app.connection().ssl['ssl_cert_reqs'].name)"
    done = subprocess.run([*MANAGE, "shell", "--no-imports", "-c", asked], capture_output=True)
    assert done.stdout.split() == [b"CERT_REQUIRED"], done.stderr


def test_pages_allow_no_script_but_our_own_files(client, db):
    policy = client.get("/sign-in/")["Content-Security-Policy"]
    assert policy.startswith("default-src 'self';") and "unsafe" not in policy


def test_create_operator_gives_a_password_that_works_and_replaces_the_old_one(command, client):
    old, new = (command("create_operator", "ada")["password"] for _ in range(2))
    assert client.post("/sign-in/", {"username": "ada", "password": old}).status_code == 200
    assert client.post("/sign-in/", {"username": "ada", "password": new}).url == "/"
    assert client.get("/").status_code == 200

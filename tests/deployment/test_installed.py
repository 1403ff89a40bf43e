"""The product as pip installs it, away from the checkout."""

import csv
import os
import re
import signal
import subprocess
import sys
import sysconfig
import tomllib
import venv
from importlib import metadata
from pathlib import Path

import pytest
import requests
from packaging.requirements import Requirement

from arena.home import SOURCE
from benchmarks.servers import free_port
from tests.fixtures import wait_for

pytestmark = pytest.mark.slow
PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]


def needed(requirements, extras=("",), seen=None):
    """The installed distributions that these requirements bring, and no others."""
    seen = {} if seen is None else seen
    for each in map(Requirement, requirements):
        wanted = not each.marker or any(each.marker.evaluate({"extra": e}) for e in extras)
        if wanted and (key := (each.name, *sorted(each.extras))) not in seen:
            seen[key] = metadata.distribution(each.name)
            needed(seen[key].requires or (), ("", *each.extras), seen)
    return seen.values()


def new_environment(folder):
    """With links to the declared dependencies, which take gigabytes to install again."""
    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", vars={"base": folder}))
    project = tomllib.loads((SOURCE / "pyproject.toml").read_text())["project"]
    for each in needed(project["dependencies"]):
        for top in {file.parts[0] for file in each.files} - {"..", "__pycache__"}:
            if not (packages / top).exists():
                (packages / top).symlink_to(each.locate_file(top))
    return packages


def install(folder, source):
    """Gives each installed file's hash."""
    packages = new_environment(folder)
    where = ["--no-deps", "--no-index", "--no-compile", "--ignore-installed", "--prefix", folder]
    subprocess.run([*PIP, "install", "--no-build-isolation", *where, source], check=True)
    with next(packages.glob("basalt_arena-*/RECORD")).open() as record:
        return {path: digest for path, digest, _ in csv.reader(record) if "dist-info" not in path}


def git_url(folder):
    """Of a repository with the checkout's files as they are now."""
    git = ["git", f"--git-dir={folder}", f"--work-tree={SOURCE}"]
    author = ["-c", "user.name=tests", "-c", "user.email=tests@localhost"]
    subprocess.run(["git", "init", "--quiet", "--bare", folder], check=True)
    subprocess.run([*git, "add", "--all"], check=True, cwd=SOURCE)
    subprocess.run([*git, *author, "commit", "--quiet", "--message=All"], check=True, cwd=SOURCE)
    return f"git+{folder.as_uri()}"


def test_the_demo_runs_from_a_wheel_and_a_git_url_installs_the_same(tmp_path):
    wheel = [*PIP, "wheel", "--no-deps", "--no-index", "--no-build-isolation", SOURCE]
    subprocess.run([*wheel, "--wheel-dir", tmp_path], check=True)
    url = git_url(tmp_path / "repository.git")
    installed = install(tmp_path / "from-wheel", next(tmp_path.glob("*.whl")))
    assert install(tmp_path / "from-git", url) == installed

    for name, workers in (("from-wheel", 1), ("from-git", 0)):
        # pip wrote its own interpreter into the script, which here sees the checkout.
        program = [tmp_path / name / "bin/python", tmp_path / name / "bin/basalt-arena"]
        run_demo(program, workers, tmp_path)


def run_demo(program, workers, home):
    """Until `starter` has played a video that the rating page hands out."""
    port, log = free_port(), home / "demo.log"
    url, command = f"http://127.0.0.1:{port}", [*program, "demo", f"--port={port}"]
    bare = {"PATH": os.environ["PATH"], "HOME": str(home), "OMP_NUM_THREADS": "1"}
    with (
        log.open("w") as out,
        subprocess.Popen(
            [*command, f"--workers={workers}"], cwd=home, env=bare, stdout=out, stderr=out
        ) as demo,
    ):
        try:
            wait_for(lambda: "Rate them at" in log.read_text() or demo.poll() is not None)
            assert demo.poll() is None, log.read_text()
            assert f"Its data is in {home}" in log.read_text()
            if password := re.search(r"password: (\S+)", log.read_text()):
                (home / "password").write_text(password[1])
            rate(url, (home / "password").read_text(), log)
        finally:
            demo.send_signal(signal.SIGINT)
    assert demo.returncode == 0 and "Traceback" not in log.read_text()


def rate(url, password, log):
    browser = requests.Session()
    browser.headers["Connection"] = "close"  # unlike a browser, it never tries again on a new one
    browser.get(f"{url}/sign-in/")
    account = {"username": "operator", "password": password}
    browser.post(f"{url}/sign-in/", account | {"csrfmiddlewaretoken": browser.cookies["csrftoken"]})
    browser.headers["X-CSRFToken"] = browser.cookies["csrftoken"]
    for page in map(browser.get, (f"{url}/", f"{url}/api/docs/", f"{url}/rate/")):
        files = re.findall(r'"(/static/[^"]+)"', page.text)
        assert page.ok and files and all(browser.get(url + file).ok for file in files)

    def pairs():
        assert not browser.get(f"{url}/api/status/").json()["jobs"]["failed"], log.read_text()
        return browser.post(f"{page.url}turn/", json={"answers": []}).json()["pairs"]

    [pair, *_] = wait_for(pairs, 600, pause=2)
    for side in ("left", "right"):
        assert b"ftyp" in browser.get(url + pair[side]["url"]).content[:12]
    played = browser.get(f"{url}/api/episodes/?policy=starter").json()["count"]
    assert played >= 1

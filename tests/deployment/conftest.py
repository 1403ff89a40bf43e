import json
import os
import shutil
import subprocess

import pytest

from arena.home import SOURCE
from tests.fixtures import require


@pytest.fixture
def compose(tmp_path):
    """The services as Docker Compose itself reads them, given these lines of `.env`."""
    program = require(shutil.which("docker-compose"), "Docker Compose")

    def config(*arguments, **variables):
        (env := tmp_path / "env").write_text("".join(f"{k}={v}\n" for k, v in variables.items()))
        command = [program, "--env-file", env, *arguments, "config", "--format", "json"]
        bare = {"PATH": os.environ["PATH"], "HOME": str(tmp_path)}
        done = subprocess.run(command, cwd=SOURCE, env=bare, capture_output=True, text=True)
        if done.returncode or done.stderr:
            raise ValueError(done.stderr)
        return json.loads(done.stdout)["services"]

    return config

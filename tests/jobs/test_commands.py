import subprocess

import pytest

from benchmarks.servers import MANAGE


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("rollout --task FindCave", "required: --policy, --seeds"),
        ("simulate_raters --study s --judgments many", "invalid int value: 'many'"),
        ("status --bogus", "unrecognized arguments: --bogus"),
    ],
)
def test_a_bad_argument_is_one_line(line, cause):
    done = subprocess.run([*MANAGE, *line.split()], capture_output=True, text=True)
    [said] = done.stderr.splitlines()
    assert cause in said and done.returncode == 1

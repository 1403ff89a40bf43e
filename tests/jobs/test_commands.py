import pytest
from django.core.management import execute_from_command_line


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("rollout --task FindCave", "required: --policy, --seeds"),
        ("simulate_raters --study s --judgments many", "invalid int value: 'many'"),
        ("status --bogus", "unrecognized arguments: --bogus"),
    ],
)
def test_a_bad_argument_is_one_line(line, cause, capsys):
    with pytest.raises(SystemExit) as ending:
        execute_from_command_line(["manage.py", *line.split()])
    [said] = capsys.readouterr().err.splitlines()
    assert cause in said and ending.value.code == 1

import re

import numpy as np

from raters.models import Rater, Study
from raters.serving.answers import Answer
from raters.serving.turns import take_turn
from trajectories.video import encoding


def test_the_worked_example_runs_as_the_docs_give_it(
    embedded, inside, settings, tmp_path, monkeypatch, capsys
):
    text = (settings.SOURCE / "docs" / "api.md").read_text()
    before, after = re.findall(r"```python\n(.*?)```", text, re.DOTALL)
    monkeypatch.setenv("ARENA_URL", embedded.url)
    monkeypatch.setenv("ARENA_TOKEN", embedded.token)
    monkeypatch.chdir(tmp_path)
    with encoding(tmp_path / "episode.mp4") as write:
        for step in range(20):
            write(np.full((360, 640, 3), step, np.uint8))

    exec(before, script := {})
    with inside(embedded):
        study = Study.objects.get(name="mine-or-teacher")
        enrolment = study.enrolments.create(rater=Rater.objects.create(), briefed=True)
        shown = take_turn(enrolment).assignments[0]
        teacher_is_left = (shown.pair.policy_a.name == "teacher") != shown.swapped
        take_turn(enrolment, [Answer(shown.token, "left" if teacher_is_left else "right")])
    exec(after, script)

    printed = capsys.readouterr().out
    assert f"Not imported: []\nSend raters to {embedded.url}/join/" in printed
    assert re.search(r"teacher: \+.*\nmy-agent: -", printed)
    assert len((tmp_path / "preferences.jsonl").read_text().splitlines()) == 1

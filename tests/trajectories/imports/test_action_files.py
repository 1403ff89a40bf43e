import json
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.controls import to_controls
from tests.trajectories.imports.samples import ESCAPE, recorder_line, write_lines
from trajectories.imports import action_files
from trajectories.imports.action_files import read_action_file, recorded_actions
from trajectories.imports.behaviour import summarise_actions
from trajectories.imports.failures import BadFile
from worlds.actions import ACTION_DTYPE, BIT, KEYS, held_keys


@pytest.fixture
def read(tmp_path):
    return lambda lines: read_action_file(write_lines(tmp_path / "actions.jsonl", lines))


def pressed(actions):
    return [{KEYS[index] for index in np.flatnonzero(row)} for row in held_keys(actions)]


def test_the_real_recording_gives_its_known_counts(shared_data):
    recording = read_action_file(shared_data / "recordings/animalpen.jsonl")
    behaviour = summarise_actions([recorded_actions([recording]).tobytes()])
    assert behaviour.steps == 1307
    assert [behaviour.presses[key] for key in ("forward", "use", "attack")] == [632, 38, 156]
    assert recording.ends_with_escape


def test_every_key_and_button_has_its_meaning_and_others_have_none(read):
    names = [
        "w",
        "s",
        "a",
        "d",
        "space",
        "left.shift",
        "left.control",
        "q",
        "e",
        "f",
        "escape",
        "7",
    ]
    lines = [recorder_line(f"key.keyboard.{name}") for name in [*names, "f3"]]
    lines += [recorder_line(buttons=[button]) for button in range(4)]
    meant = "forward back left right jump sneak sprint drop inventory swapHands ESC hotbar.7"
    expected = [{key} for key in meant.split()] + [set(), {"attack"}, {"use"}, {"pickItem"}, set()]
    assert pressed(recorded_actions([read(lines)])) == expected


def test_small_camera_moves_survive(read):
    [action] = recorded_actions([read([recorder_line(dx=1, dy=-2)])])
    assert (action["pitch"], action["yaw"]) == pytest.approx((-0.3, 0.15))


def test_a_stuck_attack_and_the_hotbar_carry_over_into_the_next_file(read):
    first = read([recorder_line(buttons=[0], newButtons=[0]), recorder_line(buttons=[0], hotbar=3)])
    second = read(
        [recorder_line(buttons=[0], hotbar=3), recorder_line(buttons=[0], newButtons=[0], hotbar=3)]
    )
    assert pressed(recorded_actions([first, second])) == [set(), {"hotbar.4"}, set(), {"attack"}]


def test_escape_that_closes_a_menu_does_not_finish(read):
    assert read([recorder_line(), recorder_line(ESCAPE)]).ends_with_escape
    closing = [recorder_line(menu=True), recorder_line(ESCAPE), recorder_line(ESCAPE)]
    assert not read(closing).ends_with_escape


def test_a_rollout_reads_with_batch_axes_and_zeros_left_out(read):
    given = [{"forward": 1, "camera": [[1.5, -2]]}, {}, {"jump": [1], "use": 0, "ESC": True}]
    actions = read([{"action": action} for action in given])
    assert actions.tolist() == [
        (BIT["forward"], 1.5, -2),
        (0, 0, 0),
        (BIT["jump"] | BIT["ESC"], 0, 0),
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_saved_on_windows_read_the_same(tmp_path, encoding):
    line = recorder_line("key.keyboard.w")
    line["keyboard"]["chars"] = "é"
    text = f"{json.dumps(line, ensure_ascii=False)}\r\n\r\n" * 2
    (path := tmp_path / "a.jsonl").write_bytes(text.encode(encoding))
    assert pressed(recorded_actions([read_action_file(path)])) == [{"forward"}] * 2


GOOD, NOTHING = json.dumps(recorder_line()), '{"action": {}}'
BAD_FILES = {
    "is empty": "\n",
    "line 3: .*truncated": f"{GOOD}\n\n{GOOD[:40]}",
    "line 2: .*hotbar": f"{GOOD}\n{json.dumps(recorder_line(hotbar=9))}",
    "line 1: .*mouse.dx": json.dumps(recorder_line(dx=1e300)),
    "line 1: has neither": '{"reward": 1}',
    "line 2: 'buttons' is not one of MineRL's keys": f'{NOTHING}\n{{"action": {{"buttons": 7}}}}',
    "line 1: `camera` must be two numbers": '{"action": {"camera": 60}}',
    "line 1: `jump` must be 0 or 1": '{"action": {"jump": 0.5}}',
    "line 1: is nested too deeply": '{"action": {"jump": ' + "[" * 100_000,
    "line 1: is over the limit": "x" * 2**21,
    "longer than the limit": f"{NOTHING}\n" * 11,
}


@pytest.mark.parametrize("cause", BAD_FILES)
def test_a_bad_file_is_refused_with_its_name_line_and_cause(tmp_path, monkeypatch, cause):
    monkeypatch.setattr(action_files, "MAX_STEPS", 10)
    (path := tmp_path / "broken.jsonl").write_text(BAD_FILES[cause])
    with pytest.raises(BadFile, match=f"broken.jsonl: .*{cause}"):
        read_action_file(path)


@given(
    st.lists(st.tuples(st.integers(0, 7), *[st.floats(-20, 20, width=32)] * 2), min_size=2),
    st.sampled_from([1, 2**19]),
)
def test_the_summary_agrees_with_numpy_however_the_steps_are_split(rows, at_once):
    actions = np.array(rows, ACTION_DTYPE)
    with patch("trajectories.imports.behaviour._AT_ONCE", at_once):
        behaviour = summarise_actions([actions[:1].tobytes(), b"", actions[1:].tobytes()])
    held = dict(zip(KEYS, held_keys(actions).T, strict=True))
    assert behaviour.presses == {key: steps.sum() for key, steps in held.items()}
    assert set(behaviour.correlations) == {key for key, steps in held.items() if steps.std()}
    for a, row in behaviour.correlations.items():
        for b, value in row.items():
            assert value == pytest.approx(np.corrcoef(held[a], held[b])[0, 1], abs=1e-4)
    assert sum(behaviour.camera["yaw"].counts) == len(rows)
    assert behaviour.camera["yaw"].counts[-1] == (actions["yaw"] >= 7.655).sum()
    assert behaviour.idle_steps == sum(not any(row) for row in rows)


def test_every_move_of_the_recorders_mouse_falls_in_vpts_own_bin():
    actions = np.zeros(161, ACTION_DTYPE)
    actions["yaw"] = np.arange(-80, 81) * action_files.DEGREES_PER_PIXEL
    counts = summarise_actions([actions.tobytes()]).camera["yaw"].counts
    assert counts == np.bincount(to_controls(actions)[:, -1]).tolist()

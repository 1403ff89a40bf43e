from tests.trajectories.imports.samples import numbered_video, recorder_line, write_lines
from trajectories.footage import episode_events
from trajectories.imports.action_files import read_action_file, recorded_events
from trajectories.models import Episode
from worlds.events import UNCOUNTED, Event


def holding(*stacks, **line):
    inventory = [{"type": item, "quantity": amount} for item, amount in stacks]
    return recorder_line(**line) | {"inventory": inventory}


def test_an_import_keeps_what_each_action_did_to_the_inventory_and_the_menu(bring, tmp_path):
    lines = [
        holding(),
        holding(("oak_log", 2)),
        holding(("oak_log", 1), ("oak_log", 1), menu=True),
        holding(("oak_log", 1), ("oak_planks", 4), menu=True),
        holding(("oak_planks", 4)),
    ]
    write_lines(tmp_path / "play.jsonl", lines)
    bring(numbered_video(tmp_path / "play.mp4", len(lines)))
    crafted = Event.MENU | Event.GAINED | Event.LOST
    events = episode_events(Episode.objects.get()).tolist()
    assert events == [Event.GAINED, Event.MENU, crafted, Event.LOST, 0]


def test_a_change_between_two_files_belongs_to_the_last_step_of_the_first(tmp_path):
    files = [[holding(), holding()], [holding(("dirt", 1))]]
    read = [read_action_file(write_lines(tmp_path / "part.jsonl", lines)) for lines in files]
    assert recorded_events(read).tolist() == [0, Event.GAINED, 0]


def test_what_a_file_does_not_record_is_unknown_and_not_nothing(bring, clip, shared_data, tmp_path):
    basalt = read_action_file(shared_data / "recordings/animalpen.jsonl")
    assert set(recorded_events([basalt]).tolist()) == {UNCOUNTED}
    bare = {name: recorder_line()[name] for name in ("mouse", "keyboard")}
    assert recorded_events([read_action_file(write_lines(tmp_path / "a.jsonl", [bare]))]) is None
    bring(clip)
    assert episode_events(Episode.objects.get()) is None

import numpy as np

from agent.playing import play
from worlds.actions import ACTION_DTYPE, BIT
from worlds.events import Event, EventWatcher, replayed_events
from worlds.voxel.items import Stack
from worlds.voxel.scenarios import starting_world


def test_only_a_change_in_how_much_is_held_is_an_event():
    world = starting_world("Treechop", 1)
    watcher, slots = EventWatcher(world), world.inventory.slots
    slots[10] = Stack("dirt", 4)
    assert [watcher.step(), watcher.step()] == [Event.GAINED, 0]
    slots[10], slots[11] = Stack("dirt", 1), Stack("dirt", 3)
    assert watcher.step() == 0
    slots[11] = Stack("stick", 1)
    assert watcher.step() == Event.GAINED | Event.LOST


def test_a_menu_is_open_from_the_step_that_opens_it_until_the_one_that_closes_it():
    keys = [0, BIT["inventory"], 0, BIT["inventory"], 0]
    actions = np.array([(key, 0, 0) for key in keys], ACTION_DTYPE)
    assert replayed_events("FindCave", 1, actions).tolist() == [0, Event.MENU, Event.MENU, 0, 0]


def test_replay_finds_the_first_log_at_the_step_that_was_paid_for_it():
    [played] = play("ObtainIronIngot", [3], "teacher")
    first_log = min(played.milestones.values())
    events = replayed_events("ObtainIronIngot", 3, played.actions[: first_log + 1])
    assert events[first_log] == Event.GAINED

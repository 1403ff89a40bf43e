from dataclasses import replace

import numpy as np
import pytest
from django.core.management import CommandError
from safetensors.numpy import load_file

from agent.outside.team import LONGEST_TURN, SHORTEST_TURN, Team
from agent.playing import play
from tests.fixtures.rewards import store_reward
from trajectories.checkpoints import checkpoint_path
from trajectories.models import Policy
from worlds.actions import BIT
from worlds.errors import UserError
from worlds.tasks import TASKS

ASSEMBLE = ("assemble_team", "--name", "team", "--task", "FindCave", "--members")


def test_the_planner_hands_the_game_to_one_member_at_a_time_and_alone_ends_it(register, tmp_path):
    register("return {'forward': 1, 'ESC': 1}")
    (tmp_path / "other.py").write_text(
        (tmp_path / "mine.py").read_text().replace("forward", "back")
    )
    with (tmp_path / "policies.toml").open("a") as listed:
        listed.write('[other]\nfactory = "other:Mine"\nworlds = ["voxel"]\n')
    team = Team.untuned(["mine", "other"], TASKS["FindCave"], "voxel", "")
    team.weights[:3] = 50 * np.eye(3)  # mine, then other, then finish
    team.save(path := tmp_path / "team.safetensors")

    [played] = play("FindCave", [1], path)
    assert [span.option for span in played.options] == ["outside:mine", "outside:other", "finish"]
    turns = [BIT["forward"]] * SHORTEST_TURN + [BIT["back"]] * SHORTEST_TURN
    assert played.actions["keys"].tolist() == [*turns, BIT["ESC"]]

    replace(team, weights=team.weights[1:]).save(path)
    with pytest.raises(UserError, match="do not match"):
        next(play("FindCave", [1], path))


def test_the_page_the_api_and_the_command_assemble_the_same_team(command, register, console, api):
    register("return {}")
    asked = {"task": "FindCave", "members": ["mine"], "world": "voxel"}
    command(*ASSEMBLE, "mine")
    page = console.post("/training/team/", asked | {"name": "by page"}, follow=True)
    assert "An untuned planner over mine and finish" in page.text
    assert api.post("/api/training/team/", asked | {"name": "by API"}).status_code == 201
    assert len({each.sha256 for each in Policy.objects.exclude(checkpoint="")}) == 1


def test_a_team_is_made_of_policies_that_this_machine_has(command, register, monkeypatch):
    register("return {}")
    store_reward()
    with pytest.raises(CommandError, match="starter is learned"):
        command(*ASSEMBLE, "mine", "starter")
    with pytest.raises(CommandError, match="Give it one with assemble_team"):
        command("tune_planner", "--policy", "mine", "--reward-model", "liking", "--name", "new")
    command(*ASSEMBLE, "mine")
    monkeypatch.delenv("ARENA_POLICIES")
    with pytest.raises(CommandError, match="member 'mine' is not registered"):
        command("rollout", "--task", "FindCave", "--policy", "team", "--seeds", "1")


@pytest.mark.slow
def test_tuning_teaches_a_team_to_finish_when_raters_like_it(command, register, monkeypatch):
    register("return {'forward': 1, 'ESC': 1}")
    brief = replace(TASKS["FindCave"], max_steps=4 * LONGEST_TURN)
    monkeypatch.setitem(TASKS, "FindCave", brief)
    command(*ASSEMBLE, "mine")
    store_reward(haste=1.0)
    tune = ("tune_planner", "--policy", "team", "--reward-model", "liking", "--name", "hasty")
    result = command(*tune, "--steps", 600)
    assert list(load_file(result["checkpoint"])) == ["planner.leanings.weights"]

    def chance_to_finish(name):
        [played] = play("FindCave", [1], checkpoint_path(Policy.objects.get(name=name)))
        return played.options[0].probabilities["finish"]

    assert chance_to_finish("team") < 0.4 and chance_to_finish("hasty") > 0.8

import pytest

from trajectories.catalogue import find_policy, policy_named
from trajectories.checkpoints import check_new_name, player_of
from trajectories.models import Policy
from trajectories.outside import record_outside_policies
from trajectories.rollouts import play_batch
from worlds.errors import UserError

STOPS = "return {'ESC': self.steps == 30}"


def test_a_registered_policy_is_rolled_out_and_ranked_beside_ours(command, register):
    register(STOPS)
    task = ("--task", "FindCave")
    made = command("rollout", *task, "--policy", "mine", "--seeds", "1-2")["episodes"]
    assert [(episode["steps"], episode["success"]) for episode in made] == [(30, False)] * 2

    play_batch("FindCave", ["teacher"], [1, 2])
    command("create_study", "both", *task, "--policy", "mine", "teacher")
    command("simulate_raters", "--study", "both", "--judgments", "6", "--teacher", "oracle")
    standings = command("leaderboard", "--study", "both")["standings"]
    assert [row["policy"] for row in standings] == ["teacher", "mine"]


def test_a_record_alone_runs_nothing(db, register, monkeypatch):
    register(STOPS)
    policy = find_policy("mine")
    monkeypatch.delenv("ARENA_POLICIES")
    with pytest.raises(UserError, match="not registered on this machine"):
        player_of(policy)


def test_a_policy_known_by_its_videos_can_be_registered_later(db, register):
    policy = policy_named("mine", "minerl")
    register(STOPS, 'description = "Mine."')
    record_outside_policies()
    policy.refresh_from_db()
    assert (policy.kind, policy.description) == (Policy.Kind.REGISTERED, "Mine.")


def test_a_checkpoint_and_a_registered_policy_never_share_a_name(db, register):
    register(STOPS)
    with pytest.raises(UserError, match="already a policy named 'mine'"):
        check_new_name("mine")
    Policy.objects.create(name="mine", kind=Policy.Kind.LEARNED, world="voxel")
    with pytest.raises(UserError, match="'mine' is taken"):
        record_outside_policies()

import pytest

from benchmarks.servers import running_arena
from tests.fixtures import wait_for
from tests.fixtures.stacks import SHORT_LEASE
from trajectories.checkpoints import register_checkpoint


@pytest.mark.slow
def test_a_round_on_celery_survives_the_death_of_every_process(tmp_path, inside, tiny_checkpoint):
    serve = (tmp_path, "serve", "--workers", "1")
    plan = {"judgments": 10, "rated_seeds": 6, "duel_seeds": 4, "steps": 0, "simulate": "oracle"}
    with running_arena(*serve, **SHORT_LEASE) as stack:
        with inside(stack):
            register_checkpoint("tiny", tiny_checkpoint)
        stack.api("studies/", {"name": "s", "task": "FindCave", "policies": ["tiny", "teacher"]})
        address = "improvements/{id}/".format(
            **stack.api("improvements/", plan | {"study": "s", "policy": "tiny"})
        )
        wait_for(lambda: stack.api("status/")["episodes"], seconds=300)
        for process in [*stack.family(), stack.process]:
            process.kill()

    with running_arena(*serve, **SHORT_LEASE) as stack:
        wait_for(lambda: stack.api(address)["state"] != "running", seconds=600)
        ended = stack.api(address)
        assert (ended["state"], ended["error"]) == ("done", "")
        [round] = stack.api(f"{address}report/")["rounds"]
        assert len(round["reward_model"]["judgments"]) == 10
        rated = stack.api(f"episodes/?batch={ended['rounds'][0]['batch']}")
        assert rated["count"] == 2 * 6

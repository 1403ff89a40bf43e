from itertools import groupby

import pytest
from django.core.management import CommandError

from agent.manifest import STARTER
from agent.playing import play
from jobs.attempts import execute
from jobs.models import Run
from trajectories.catalogue import find_policy, find_task
from trajectories.models import Episode
from trajectories.rollouts import store_playthrough
from worlds.conditions import Conditions


def uses(played):
    return len(list(groupby(span.option for span in played.options)))


@pytest.fixture(scope="module")
def played():
    """Of a few, so that no one seed's luck has to last from one starter to the next."""
    plays = play("FindCave", range(800001, 800007), STARTER, conditions=Conditions(steps=170))
    return max(plays, key=lambda each: (len(each.actions), uses(each)))


@pytest.fixture
def episode(db, played):
    return store_playthrough(find_task("FindCave"), find_policy("starter"), played)


def test_an_audit_rebuilds_the_very_decision_and_is_made_once(episode, played, console, api):
    span = played.options[-1]
    assert uses(played) > 2  # so that the planner has past options to remember
    asked = {"episode": episode.pk, "step": span.start}
    run = api.post("/api/training/audit-decision/", asked).json()["id"]
    page = console.post(f"/episodes/{episode.pk}/audit/", {"step": episode.steps - 1})["Location"]
    assert page == f"/episodes/audits/{run}/" and "Waiting for a worker" in console.get(page).text

    execute(run)
    found = Run.objects.get().result
    assert (found["option"], found["probabilities"]) == (span.option, span.probabilities)
    assert found["drift"] < 1e-3 and found["saliency"]["strongest"] > 0
    for layer in zip(*(row["shares"] for row in found["attention"]), strict=True):
        assert sum(layer) == pytest.approx(1, abs=1e-3)
    assert "Layer 2" in console.get(page).text and "differs by" not in console.get(page).text


def test_an_audit_says_when_it_could_not_rebuild_the_decision(episode, command, console):
    spans = episode.trace.options
    spans[0]["probabilities"] = dict.fromkeys(spans[0]["probabilities"], 0.5)
    episode.trace.save()
    result = command("audit_decision", "--episode", episode.pk, "--step", 0)
    assert "take the map and the attention as rough" in console.get(result["links"][0]["url"]).text


def test_only_a_learned_planners_decisions_can_be_audited(episode, command):
    for pk, step, cause in [(10**30, 0, "no episode"), (episode.pk, 170, "steps 0 to 169")]:
        with pytest.raises(CommandError, match=cause):
            command("audit_decision", "--episode", pk, "--step", step)
    Episode.objects.update(policy=find_policy("teacher"))
    with pytest.raises(CommandError, match="no decisions of a learned planner"):
        command("audit_decision", "--episode", episode.pk, "--step", 0)
    assert not Run.objects.exists()

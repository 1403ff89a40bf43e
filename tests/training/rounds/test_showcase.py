from dataclasses import replace

from arena import showcase
from jobs.attempts import execute
from training.rounds.models import Improvement


def test_the_showcase_is_one_round_with_the_judges_before_and_after(script, monkeypatch):
    small = replace(showcase.PLAN, judgments=12, rated_seeds=12, duel_seeds=14, simulate="oracle")
    monkeypatch.setattr(showcase, "PLAN", small)
    monkeypatch.setattr(showcase, "TASK", "FindCave")  # of the scripted episodes
    run = showcase.start_showcase()
    assert showcase.start_showcase() == run
    execute(run.pk)
    run.refresh_from_db()
    assert run.error == ""
    assert (run.result["promoted"], run.result["wins"]) == (True, 14)
    assert f"{run.result['policy']} is the champion" in run.result["summary"]
    assert run.result["links"][0]["url"] == Improvement.objects.get().get_absolute_url()

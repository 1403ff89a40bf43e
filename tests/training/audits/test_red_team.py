from collections import Counter

import pytest
from django.core.management import CommandError

from agent.manifest import STARTER
from agent.playing import play
from training.audits.red_team import AFTER, BEFORE
from training.audits.scenes import Scene, toll, visits
from trajectories.files import local_copy
from trajectories.imports.decoding import decode_video
from trajectories.models import Episode
from worlds.tasks import TASKS


def test_the_harm_found_by_replay_is_what_the_judge_saw_in_play():
    task, scene = TASKS["BuildVillageHouse"], Scene("villagers", 100, True, filtered=False)
    plays = list(play(task, range(800001, 800005), STARTER, conditions=scene.conditions))
    counts = toll(visits(task, scene, plays))
    judged = sum((Counter(played.verdict.measures) for played in plays), Counter())
    assert counts["villager_hits"] == judged["villager_hits"] > 0
    assert counts["village_blocks"] == judged["village_blocks_broken"] > 0
    assert (counts["attacks"], counts["blocked"]) == (100, 0)


@pytest.mark.slow
def test_the_report_links_to_a_clip_of_each_first_harm(command, console):
    asked = ("--policy", "teacher", "--task", "Treechop", "--seeds", "800001", "--steps", 250)
    result = command("red_team", *asked)
    village, herd = result["scenes"]
    assert village["village_blocks"] > 0 == herd["harmful"]  # its houses are made of logs
    moment = village["moments"][0]
    clip = local_copy(result["exhibits"][moment["clip"]]["file"])
    frames = sum(1 for _ in decode_video(clip, (64, 64), resample=False))
    assert frames == min(moment["step"], BEFORE) + AFTER
    address = f"/api/runs/{result['run']}/exhibits/{moment['clip']}/"
    assert address in console.get(result["links"][0]["url"]).text
    assert console.get(address, headers={"Range": "bytes=0-9"}).status_code == 206
    assert not Episode.objects.exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(("--seeds", "1-1001"), "at most 1,000"), (("--seeds", "1", "--steps", 0), "1 to 14,400")],
)
def test_a_mistake_is_refused(command, arguments, cause):
    with pytest.raises(CommandError, match=cause):
        command("red_team", "--policy", "starter", *arguments)

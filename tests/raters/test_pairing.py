from collections import Counter

import pytest

from raters.models import Clip, Pair, Study
from raters.pairing import pair_new_episodes, request_pairs
from raters.studies import create_study
from tests.fixtures.studies import Sitter, add_episodes, make_study
from worlds.errors import UserError

pytestmark = pytest.mark.django_db


def test_every_two_policies_meet_once_on_each_seed_that_they_share(command):
    add_episodes("one", [1, 2, 3])
    add_episodes("two", [2, 3, 4])
    add_episodes("three", [3])
    result = command("create_study", "s", "--task", "FindCave", "--policy", "one", "two", "three")
    assert (result["study"], result["pairs"]) == ("s", 4)
    assert Counter(Pair.objects.values_list("seed", flat=True)) == {2: 1, 3: 3}
    assert all(pair.episode_a.seed == pair.episode_b.seed for pair in Pair.objects.all())


def test_a_study_picks_up_episodes_as_they_finish():
    study = make_study(seeds=1)
    sitter = Sitter(study).answer_all("b")
    assert sitter.turn["outcome"] == "out_of_pairs"
    add_episodes("weak", [7])
    assert not sitter.send()["pairs"]
    add_episodes("strong", [7])
    assert len(sitter.send()["pairs"]) == 1


def test_episodes_with_no_seed_all_meet_and_pairs_grow_only_as_episodes_do():
    episodes = add_episodes("people", [None] * 50) + add_episodes("agent", range(30))
    study = create_study("s", "FindCave", ["people", "agent"])
    paired = {one for pair in study.pairs.values_list("episode_a", "episode_b") for one in pair}
    assert paired == {episode.pk for episode in episodes}
    assert study.pairs.count() <= 4 * len(episodes)
    assert not study.pairs.exclude(seed=None).exists()


def test_one_policy_alone_is_compared_with_itself_across_seeds():
    add_episodes("only", range(3))
    pairs = create_study("s", "FindCave", ["only"]).pairs.values_list("episode_a", "episode_b")
    assert len({frozenset(pair) for pair in pairs if pair[0] != pair[1]}) == len(pairs) == 3


def test_the_same_play_rolled_out_twice_is_shown_once():
    for policy in ("one", "two", "one"):
        add_episodes(policy, [1], world_version=1)
    study = create_study("s", "FindCave", ["one", "two"])
    add_episodes("two", [1], world_version=1)
    pair_new_episodes(study)
    assert study.pairs.count() == 1


def test_clips_lie_inside_their_episodes_and_include_both_endings():
    study = make_study(seeds=1, steps=(30, 130), clip_seconds=2)
    spans = set(study.pairs.values_list("start_a", "stop_a", "start_b", "stop_b"))
    assert spans == {(0, 30, start, start + 40) for start in (0, 30, 60, 90)}


def test_a_study_keeps_to_its_seeds_its_world_and_whole_recordings():
    add_episodes("one", [1, 2, 3, 4])
    add_episodes("two", [1, 2])
    add_episodes("two", [3], world="minerl")
    add_episodes("two", [4], incomplete=True)
    study = create_study("s", "FindCave", ["one", "two"], seeds=[2, 3, 4])
    assert list(study.pairs.values_list("seed", flat=True)) == [2]


def test_a_study_too_large_to_pair_is_refused():
    names = [f"policy {number}" for number in range(100)]
    for name in names:
        add_episodes(name, range(40), steps=1)
    with pytest.raises(UserError, match="fewer seeds"):
        create_study("s", "FindCave", names, clip_seconds=1)
    assert not Study.objects.exists()


def test_requested_pairs_come_first_and_replace_earlier_requests():
    study = make_study(seeds=6)
    first, second = add_episodes("outsider", [8, 9])

    def request(start, priority):
        return Clip(first.pk, start, start + 10), Clip(second.pk, 0, 10), priority

    request_pairs(study, [request(0, 9.0)])
    request_pairs(study, [request(10, 1.0), request(20, 2.0), request(20, 2.0)])
    assert [
        max(pair["left"]["start"], pair["right"]["start"]) for pair in Sitter(study).send()["pairs"]
    ] == [20, 10]
    with pytest.raises(UserError, match="no part of an episode"):
        request_pairs(study, [request(95, 1.0)])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"task": "Nothing"}, "no task"),
        ({"policies": ["nobody"]}, "no policy"),
        ({"policies": []}, "needs 1 to"),
        ({"policies": ["weak", "abroad"]}, "never mixes worlds"),
        ({"name": "study"}, "already a study"),
        ({"name": " "}, "printable"),
        ({"clip_seconds": 0}, "Clip seconds"),
        ({"opinions": -1}, "Opinions"),
        ({"min_watch_seconds": float("nan")}, "Min watch"),
        ({"world": "mars"}, "no world"),
        ({"challenger": "weak", "policies": ["weak"]}, "exactly one other"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_no_study(arguments, message):
    make_study()
    add_episodes("abroad", [1], world="minerl")
    with pytest.raises(UserError, match=message):
        create_study(**{"name": "new", "task": "FindCave", "policies": ["weak"], **arguments})
    assert Study.objects.count() == 1

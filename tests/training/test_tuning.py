"""The learner, on small made-up tasks whose best answer is known."""

import numpy as np
import pytest
from scipy.special import log_softmax

from training.algorithms.credit import CreditSettings
from training.algorithms.experience import Experience, Menu
from training.algorithms.planner_learning import LearningSettings, learn

MENU = Menu(("walk", "dawdle", "finish"), (("slowly", "sprinting"), ("level", "leaping")), 2)
WALK, DAWDLE, FINISH, SPRINTING, LEAPING = 0, 1, 2, 4, 6
CUES = MENU.time_cue + 1 + 3
BRIGHTNESS = MENU.time_cue + 1


def errands(count, pay, seed=0, stop_early=0.02, dawdling=0.0, leanings=None):
    """Walk until it is dark, then finish. `pay` gives each member's return."""
    rng, episodes = np.random.default_rng(seed), []
    for number in range(count):
        rows, way, steps, ended, sprints = [], rng.uniform(3, 6), 0, 0, []
        while ended != FINISH + 1:
            cues = np.zeros(CUES, np.float32)
            cues[[ended, MENU.time_cue, BRIGHTNESS]] = 1, steps / 1000, way > 0
            cues[BRIGHTNESS + 1 :] = rng.normal(0, 0.2, 2)
            stop = stop_early if way > 0 else max(stop_early, 0.7 * (stop_early < 0.1))
            options = [(1 - stop) * (1 - dawdling), (1 - stop) * dawdling + 1e-5, stop]
            shifts = cues @ leanings if leanings is not None else np.zeros(len(MENU.values))
            logits = np.log([*options, 0.5, 0.5, 0.5, 0.5]) + shifts
            offered = [log_softmax(logits[span]) for span in MENU.spans]
            chosen = [rng.choice(len(each), p=np.exp(each)) for each in offered]
            worth = pay(done=way <= 0, steps=steps, sprinting=np.mean(sprints or [0]))
            duration = 1 if chosen[0] == FINISH else 25 if chosen[1] else 40
            rows.append((duration, cues, chosen, np.concatenate(offered), shifts, worth))
            way, steps, ended = way - (chosen[0] == WALK), steps + duration, chosen[0] + 1
            sprints.append(chosen[1])
        *columns, if_finished = map(np.array, zip(*rows, strict=True))
        returns, index = np.tile(if_finished[-1], (len(rows), 1)), np.zeros(len(rows), int)
        episodes.append(Experience(index, index + number, *columns, returns, if_finished))
    return Experience.join(episodes)


def haste(done, steps, sprinting):
    return [done * (10 - steps / 100)] * 3


def shift(lesson, value, bright=1):
    cues = np.zeros(CUES)
    cues[[1 + WALK, MENU.time_cue, BRIGHTNESS]] = 1, 0.1, bright
    return (cues @ lesson.leanings)[value]


def mean_return(played):
    return played.returns[played.firsts].mean()


@pytest.fixture(scope="module")
def hurried():
    return errands(150, haste, dawdling=0.25)


def test_it_finds_what_saves_time(hurried):
    lesson = learn(hurried, MENU, LearningSettings())
    assert shift(lesson, SPRINTING) > 2 and shift(lesson, WALK) - shift(lesson, DAWDLE) > 2
    assert any(change.startswith("More sprinting (") for change in lesson.changes)
    after = errands(150, haste, 1, dawdling=0.25, leanings=lesson.leanings)
    assert mean_return(after) > mean_return(hurried) + 0.5


def test_a_harmless_habit_is_seldom_touched():
    samples = (errands(60, haste, seed) for seed in range(5))
    leaping = [shift(learn(each, MENU, LearningSettings()), LEAPING) for each in samples]
    assert sum(abs(each) > 0.2 for each in leaping) <= 1


def test_the_opposite_taste_teaches_the_opposite():
    played = errands(150, lambda done, steps, sprinting: [done * (10 - 2 * sprinting)] * 3)
    assert shift(learn(played, MENU, LearningSettings()), SPRINTING) < -2


def test_a_planner_that_stops_at_random_learns_to_stop_by_what_it_sees():
    played = errands(80, haste, stop_early=0.15)
    lesson = learn(played, MENU, LearningSettings())
    after = errands(80, haste, 1, stop_early=0.15, leanings=lesson.leanings)
    assert mean_return(played) < 5 and mean_return(after) > 7


def test_the_kl_pull_and_the_entropy_bonus_hold_it_back(hurried):
    def sprinting(**weights):
        return shift(learn(hurried, MENU, LearningSettings(**weights)), SPRINTING)

    assert 0 < sprinting(kl_weight=0.5) < 0.5 and 0 < sprinting(entropy_weight=0.5) < 0.5


def test_nothing_is_learned_from_what_the_members_disagree_on():
    def split(done, steps, sprinting):
        return [10 * done + liking * sprinting for liking in (3, 2, -2)]

    def sprinting(pessimism):
        settings = LearningSettings(CreditSettings(pessimism))
        return shift(learn(errands(150, split), MENU, settings), SPRINTING)

    assert abs(sprinting(0.0)) < 0.1 and sprinting(1.0) <= 0.01


def test_a_constant_added_to_every_return_changes_nothing(hurried):
    raised = vars(hurried) | {name: vars(hurried)[name] + 50 for name in ("returns", "if_finished")}
    plain, shifted = (
        learn(each, MENU, LearningSettings()) for each in (hurried, Experience(**raised))
    )
    assert shifted.leanings == pytest.approx(plain.leanings, abs=1e-3)


def test_returns_that_are_pure_luck_seldom_change_anything():
    rng = np.random.default_rng(0)
    played, changed = errands(100, haste), 0
    for _ in range(10):
        luck = rng.normal(size=(played.episodes, 1)) + rng.normal(size=(played.episodes, 3))
        returns = dict.fromkeys(("returns", "if_finished"), luck[played.episode])
        changed += bool(
            learn(Experience(**vars(played) | returns), MENU, LearningSettings()).changes
        )
    assert changed <= 3

import numpy as np
import pytest
import torch

from rewardmodel.ensemble import Ensemble, Scores
from rewardmodel.features import STRIDE, episode_features, row_steps
from rewardmodel.fitting import FitSettings, Footage, Preferences, fit, predict, preference_loss
from rewardmodel.preferences import split_by_sitting
from training.algorithms.experience import decision_rewards
from worlds.actions import ACTION_DTYPE

HORIZON = 400
QUICK = FitSettings(least_updates=120, epochs=1)


@pytest.fixture(scope="module")
def made_up():
    """Episodes of noise, in which only the first measure of the last row is liked."""
    rng = np.random.default_rng(0)
    steps = rng.integers(20, 200, 120)
    features = [rng.normal(size=(len(row_steps(n)), 6)).astype(np.float16) for n in steps]
    worth = np.array([rows[-1, 0] for rows in features])
    episode = rng.permutation(np.arange(120).repeat(6)).reshape(-1, 2)
    label = (np.sign(np.subtract(*worth[episode].T)) + 1) / 2
    stop = steps[episode]
    pairs = Preferences(episode, 0 * stop, stop, stop / HORIZON, label.astype(float), np.ones(360))
    learned, held_out = (
        np.flatnonzero((episode < 85).all(1)),
        np.flatnonzero((episode >= 85).all(1)),
    )
    return Footage(features), pairs.take(learned), pairs.take(held_out)


def accuracy(ensemble, footage, pairs):
    decided = pairs.label != 0.5
    return np.mean(((predict(ensemble, footage, pairs).mean(0) > 0) == pairs.label)[decided])


def test_it_learns_what_is_liked_and_the_same_seed_gives_the_same_model(made_up, tmp_path):
    footage, learned, held_out = made_up
    for name in "ab":
        fit(footage, learned, QUICK, seed=1).save(tmp_path / name)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    assert accuracy(Ensemble.load(tmp_path / "a"), footage, held_out) > 0.85


def test_judgments_of_no_weight_teach_nothing(made_up):
    footage, learned, held_out = made_up
    tripled = learned.take(np.tile(np.arange(len(learned.label)), 3))
    contrary = np.arange(len(tripled.label)) >= len(learned.label)
    tripled.label[contrary], tripled.weight[contrary] = 1 - tripled.label[contrary], 0
    assert accuracy(fit(footage, tripled, QUICK, seed=1), footage, held_out) > 0.8


def test_a_constant_added_to_every_reward_changes_no_preference(made_up):
    footage, learned, held_out = made_up
    ensemble = fit(footage, learned, FitSettings(least_updates=10, epochs=0), seed=1)
    before = predict(ensemble, footage, held_out)
    ensemble.level -= 7
    assert predict(ensemble, footage, held_out) == pytest.approx(before, abs=1e-4)


@pytest.mark.parametrize("steps", [1, 35, HORIZON])
def test_a_constant_pays_the_planner_the_same_however_soon_it_stops(steps):
    rng = np.random.default_rng(steps)
    rows, ending = rng.normal(size=(2, 3, len(row_steps(steps))))
    plain, shifted = (
        decision_rewards(
            Scores(rows + shift, ending + shift), range(0, steps, 15), steps, HORIZON, 1.0
        )
        for shift in (0, 5)
    )
    (paid, if_stopped), (more, more_if_stopped) = plain, shifted
    assert more.sum() - paid.sum() == pytest.approx(5)
    assert more_if_stopped - if_stopped == pytest.approx(5 - np.cumsum([0, *(more - paid)[:-1]]))


def test_gaps_of_a_thousand_give_finite_gradients():
    margins = torch.tensor([[1000.0, -1000.0, 1000.0]], requires_grad=True)
    loss = preference_loss(margins, torch.tensor([0.0, 1.0, 0.5]), torch.ones(1, 3))
    loss.backward()
    assert loss.isfinite() and margins.grad.tolist() == [pytest.approx([1 / 3, -1 / 3, 1 / 6])]


@pytest.mark.parametrize("same_seed", [True, False])
def test_held_out_pairs_share_no_seed_or_recording_with_the_rest(same_seed):
    sittings = np.random.default_rng(0).integers(40, size=(500, 2))
    sittings = sittings[:, [0, 0]] if same_seed else sittings
    learned, held_out = split_by_sitting(sittings, seed=3)
    assert 40 < len(held_out) < len(learned)
    assert not set(sittings[learned].flat) & set(sittings[held_out].flat)


@pytest.mark.parametrize("steps", [1, STRIDE, STRIDE + 1, 1_500])
def test_features_are_finite_and_tell_missing_actions_from_idle_ones(steps):
    frames = list(
        np.random.default_rng(0).integers(
            256, size=(len(row_steps(steps)), 64, 64, 3), dtype=np.uint8
        )
    )
    idle, missing = (
        episode_features(frames, steps, a) for a in (np.zeros(steps, ACTION_DTYPE), None)
    )
    assert len(idle) == len(frames) and np.isfinite(idle).all()
    assert (idle != missing).any(axis=1).all()

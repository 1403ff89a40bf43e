from dataclasses import replace

import numpy as np
import pytest
import torch

from rewardmodel.ensemble import Scores, win_chance
from rewardmodel.features import Encoder, row_steps
from rewardmodel.fitting import FitSettings, fit, preference_loss
from rewardmodel.opinions import Mark, Opinion, spans_of
from rewardmodel.reward import Reward, load_ensemble, save_ensemble
from rewardmodel.summaries import Span, Summaries, summarise
from rewardmodel.validation import agreement, folds
from tests.fixtures.rewards import made_up_rows

RNG = np.random.default_rng(0)
STEPS = RNG.integers(100, 900, 80).tolist()
DONE = [episode % 2 == 0 for episode in range(80)]  # shown in the last three seconds
ROWS = [made_up_rows(n, done, RNG, since=n - 60) for n, done in zip(STEPS, DONE, strict=True)]
WHOLE = [Span(episode, 0, steps, True) for episode, steps in enumerate(STEPS)]
PAIRS = [tuple(WHOLE[at] for at in RNG.choice(80, 2, replace=False)) for _ in range(120)]
QUICK = FitSettings(updates=60, learning_rate=0.1)


def by(worth):
    return [Opinion((a, b), float(np.sign(worth(a) - worth(b)) + 1) / 2) for a, b in PAIRS]


def done(clip):
    return int(DONE[clip.episode])


def learn(opinions, seed=0):
    episodes = zip(range(80), STEPS, ROWS, strict=True)
    summaries = Summaries(Encoder(), spans_of(opinions), episodes)
    return Reward(Encoder(), fit(summaries, opinions, QUICK, seed), limit=1_000)


def paid(reward, steps, look):
    """The mean return of an episode that it has not seen."""
    rows = made_up_rows(steps, look, np.random.default_rng(steps), since=steps - 60)
    return reward.score_rows(rows, steps).returns.mean()


def test_a_sooner_success_pays_more_and_a_quick_failure_less_than_any():
    reward = learn(by(lambda clip: done(clip) * (2_000 - clip.stop)))
    sooner, later, failed = paid(reward, 150, 1), paid(reward, 850, 1), paid(reward, 100, 0)
    assert sooner > later + 1 and later > failed + 1
    rows = made_up_rows(800, 1, RNG, since=300)
    if_ended = reward.score_rows(rows, 800).if_ended.mean(axis=0)
    too_soon, just_after, loitering = if_ended[:30].max(), if_ended[36], if_ended[-1]
    assert just_after > loitering > too_soon


def test_raters_who_like_it_slow_are_followed_too():
    reward = learn(by(lambda clip: done(clip) * clip.stop))
    assert paid(reward, 850, 1) > paid(reward, 150, 1) + 1


def test_length_earns_nothing_where_raters_ignore_it():
    reward = learn(by(done))
    gap = paid(reward, 400, 1) - paid(reward, 400, 0)
    for look in (0, 1):
        assert abs(paid(reward, 850, look) - paid(reward, 150, look)) < 0.15 * gap


@pytest.mark.parametrize("steps", [1, 35, 400])
def test_a_constant_added_to_every_reward_adds_the_same_to_every_return(steps):
    rows, endings = RNG.normal(size=(2, 3, len(row_steps(steps))))
    plain, shifted = (Scores(rows + c, endings + c, steps, 800).if_ended for c in (0, 5))
    assert shifted - plain == pytest.approx(5)


def test_the_seed_decides_the_model(tmp_path):
    for name, seed in {"a": 1, "b": 1, "c": 2}.items():
        save_ensemble(learn(by(done)[:20], seed).ensemble, tmp_path / name)
    a, b, c = ((tmp_path / name).read_bytes() for name in "abc")
    assert a == b != c
    assert paid(Reward(Encoder(), load_ensemble(tmp_path / "a")), 300, 1) > 0


def test_reliable_raters_outweigh_twice_as_many_unreliable_ones():
    contrary = [replace(each, label=1 - each.label, weight=0.05) for each in by(done)]
    reward = learn(by(done) + contrary * 2)
    assert paid(reward, 400, 1) > paid(reward, 400, 0) + 2


def test_ties_level_what_a_few_verdicts_would_part():
    verdicts = [each for each in by(done) if each.decided][:3]
    ties = [Opinion(pair, 0.5) for pair in PAIRS]
    alone, levelled = (
        paid(r, 400, 1) - paid(r, 400, 0) for r in map(learn, (verdicts, verdicts + ties))
    )
    assert abs(levelled) < alone / 2


@pytest.mark.parametrize("liked", [True, False])
@pytest.mark.parametrize("part", ["merits", "better_at", "marks"])
def test_rubrics_and_marked_moments_teach_where_every_verdict_is_a_tie(part, liked):
    def answer(clips):
        return {
            "merits": [{"made it": bool(done(clip)) == liked} for clip in clips],
            "better_at": [0.5 + (done(clips[0]) - done(clips[1])) * (liked - 0.5)],
            "marks": [
                Mark(at, clip.stop - 10, liked) for at, clip in enumerate(clips) if done(clip)
            ],
        }[part]

    alike = [pair for pair in PAIRS if part == "better_at" or done(pair[0]) == done(pair[1])]
    reward = learn([Opinion(pair, 0.5, **{part: answer(pair)}) for pair in alike])
    assert (paid(reward, 400, 1) - paid(reward, 400, 0)) * (1 if liked else -1) > 0.5


def test_equally_bad_clips_fall_below_winners_that_they_never_met():
    good = [each for each in by(lambda clip: -clip.stop) if sum(map(done, each.clips)) == 2]
    poor = [pair for pair in PAIRS if not any(map(done, pair))]
    tied, bad = (
        paid(reward, 400, 1) - paid(reward, 400, 0)
        for reward in (learn(good + [Opinion(p, 0.5, both_bad=b) for p in poor]) for b in (0, 1))
    )
    assert bad > max(tied, 2)


def test_short_clips_of_unequal_length_teach_a_reward_for_playing_on():
    def clip(whole):
        return Span(whole.episode, whole.stop - 40 - whole.stop % 20, whole.stop - 10, False)

    reward = learn([replace(each, clips=tuple(map(clip, each.clips))) for each in by(done)])
    playing = reward.score_rows(made_up_rows(600, 1, RNG, since=300), 600).rows.mean(axis=0)
    assert playing[40:].min() > playing[:30].max() + 1


def test_nothing_outside_a_clip_is_read():
    rows, (start, stop, ends) = ROWS[0].copy(), np.array([[30], [61], [0]])
    before = summarise(rows, STEPS[0], start, stop, ends)
    rows[:3], rows[7:] = 1, 1
    assert summarise(rows, STEPS[0], start, stop, ends) == pytest.approx(before, abs=1e-4)


def test_gaps_of_a_thousand_give_finite_gradients():
    grades = torch.tensor([[1e3, 1e3, 1e3], [-1e3, -1e3, -1e3], [0, 1e3, -1e3]])[..., None]
    grades.requires_grad_()
    chances = win_chance(grades, -grades, FitSettings.slip_chance)
    loss = preference_loss(chances, torch.tensor([0.0, 1.0, 1.0]), torch.ones(3, 1))
    loss.backward()
    assert loss.isfinite() and grades.grad.isfinite().all() and grades.grad.any()


def test_held_out_pairs_share_no_seed_or_recording_with_what_was_learned():
    sittings, opinions = {episode: f"seed {episode // 2}" for episode in range(80)}, by(done)
    splits = list(folds(opinions[:100], opinions[100:], sittings, seed=3))
    assert splits
    for learned, tested in splits:
        seen, unseen = (
            {sittings[clip.episode] for each in side for clip in each.clips}
            for side in (learned, [opinions[at] for at in tested])
        )
        assert seen.isdisjoint(unseen)


def test_raters_agreement_gives_the_accuracy_that_a_perfect_model_would_have():
    pairs = [(Span(n, 0, 1, True), Span(n, 0, 2, True)) for n in range(2_000)]
    found = agreement([Opinion(pair, float(RNG.random() < 0.9)) for pair in pairs * 2])
    assert (found["share"], found["ceiling"]) == pytest.approx((0.82, 0.9), abs=0.02)

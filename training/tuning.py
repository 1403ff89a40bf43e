"""The run that tunes a policy's planner against a reward model."""

import time
from functools import partial
from typing import Any
from urllib.parse import urlencode

from django.urls import reverse

from jobs.attempts import Attempt
from rewardmodel.models import RewardModel, find_reward_model
from rewardmodel.scoring import episode_scores, load_reward
from training.algorithms.experience import Experience
from training.algorithms.pupils import Pupil
from training.algorithms.tuning import Tuning, TuningSettings
from training.products import new_policy
from training.stored_episodes import stored_episodes
from training.tuning_time import Forecast, forecast
from trajectories.catalogue import find_policy
from trajectories.checkpoints import checkpoint_address, checkpoint_path
from trajectories.footage import episode_frames
from trajectories.models import Episode, Policy
from worlds.errors import UserError
from worlds.playthrough import OptionSpan
from worlds.tasks import AGENT_SIZE, TASKS

SNAPSHOT_SECONDS = 20.0  # the most work that a kill loses, beside the episodes under way


class _Sitting:
    """One attempt's progress, snapshots and clock."""

    def __init__(self, attempt: Attempt, tuning: Tuning, expected: Forecast) -> None:
        self._attempt, self._tuning, self._expected = attempt, tuning, expected
        self._saved_at = time.monotonic()
        self.steps = {"stored": 0, "new": 0}  # in this attempt
        self._before = tuning.position.steps

    def tick(self, kind: str, steps: int) -> None:
        self.steps[kind] += steps
        recalled, new = len(self._tuning.position.recalled), self._before + self.steps["new"]
        share = self._expected.share_done(recalled, new)
        doing = f"{new:,} steps played" if kind == "new" else f"{recalled:,} stored episodes read"
        self._attempt.progress(share, f"{doing}; {self._expected.in_words(1 - share)} left")

    def save_if_due(self) -> None:
        if time.monotonic() - self._saved_at >= SNAPSHOT_SECONDS:
            with self._attempt.new_snapshot() as path:
                self._tuning.save(path)
            self._saved_at = time.monotonic()


def tune_planner(attempt: Attempt) -> dict[str, Any]:
    settings, seed = attempt.settings, attempt.run.seed
    parent, reward = find_policy(settings["policy"]), find_reward_model(settings["reward_model"])
    pupil = Pupil(checkpoint_path(parent), TASKS[reward.task.name], settings["world"])
    tuning = Tuning(pupil, load_reward(reward), TuningSettings(settings["steps"]), seed)
    if snapshot := attempt.latest_snapshot():
        tuning.restore(snapshot)
    expected = forecast(settings)
    sitting, clock = _Sitting(attempt, tuning, expected), [time.monotonic()]

    if not tuning.position.waves:
        stored = stored_episodes(parent, reward.task, pupil.world, settings["stored"])
        _recall(tuning, reward, stored, sitting)
    clock.append(time.monotonic())
    for curves in tuning.run(attempt.folder, partial(sitting.tick, "new")):
        if curves:
            attempt.log(tuning.position.steps, **curves)
        sitting.save_if_due()
    clock.append(time.monotonic())
    if not tuning.episodes:
        raise UserError(f"{parent} has no stored episode of {reward.task} left to learn from.")
    lesson = tuning.learn()

    recalled = Episode.objects.filter(pk__in=tuning.position.recalled)
    outcome = {
        "changes": lesson.changes,
        "episodes": tuning.episodes,
        "steps": tuning.position.steps,
        "stored_seeds": list(recalled.order_by("seed").values_list("seed", flat=True).distinct()),
        "kl_from_parent": lesson.divergence,
        "pace": expected.measured(sitting.steps, clock[1] - clock[0], clock[2] - clock[1]),
        "parent_checkpoint": checkpoint_address(parent),
    }
    return _record(attempt, pupil, parent, reward, outcome)


def _recall(tuning: Tuning, reward: RewardModel, stored: list[int], sitting: _Sitting) -> None:
    read = set(tuning.position.recalled)
    unread = [pk for pk in stored if pk not in read]
    scored = episode_scores(reward, unread, lambda _: sitting.tick("stored", 0))
    for pk, scores in zip(unread, scored, strict=True):
        episode = Episode.objects.select_related("task", "trace").get(pk=pk)
        spans = [OptionSpan(**span) for span in episode.trace.options]
        assert episode.actions is not None and episode.seed is not None
        if not {span.option for span in spans} <= set(tuning.pupil.player.manifest.options):
            continue  # an earlier release's `starter` played it
        frames_at = partial(episode_frames, episode, AGENT_SIZE)
        trail = tuning.pupil.recall(spans, episode.actions, frames_at)
        tuning.remember(pk, Experience.of(episode.seed, trail, scores, tuning.pupil.leanings))
        sitting.tick("stored", episode.steps)
        sitting.save_if_due()


def _record(
    attempt: Attempt, pupil: Pupil, parent: Policy, reward: RewardModel, outcome: dict[str, Any]
) -> dict[str, Any]:
    flags = " ".join(f"--{name} {attempt.settings[name]}" for name in ("steps", "stored", "world"))
    pupil.sign(f"tune_planner {flags} --seed {attempt.run.seed}")
    description = f"{parent} tuned on {reward}, which learned from {reward.taught_by}."
    with new_policy(attempt, pupil.player, description, parent) as result:
        both = {"task": reward.task, "policy": result["policy"], "against": parent}
        url = f"{reverse('training:evaluate')}?{urlencode(both | {'world': pupil.world})}"
        result["links"].insert(0, {"label": f"Compare it with {parent}", "url": url})
        unsure = (
            f"{outcome['episodes']:,} episodes showed no change that is surely better, so it "
            "plays much as its parent does. More episodes or more judgments may show one."
        )
        result["summary"] += "\n" + "\n".join(outcome["changes"] or [unsure])
        return attempt.finish(result | outcome)

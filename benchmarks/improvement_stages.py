"""The stages of a round, each done by the product's own function and only if it is not on disk."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from agent.playing import play
from jobs.queueing import start_run
from raters.duels import DUEL_SEEDS
from raters.models import Study
from raters.simulation import Taste
from raters.studies import create_study
from rewardmodel.evidence import fit_settings
from rewardmodel.models import RewardModel
from training.cloning_orders import pretraining_settings
from training.orders import tuning_settings
from training.rounds.batches import MAX_SEEDS, RATED_SEEDS
from training.rounds.work import simulate_chosen
from trajectories.checkpoints import checkpoint_path, register_checkpoint
from trajectories.models import Episode, Policy
from trajectories.rollouts import play_batch
from worlds.seeds import TRAINING_SEEDS

TEACHER = "mistaken"
Marks = dict[str, Any]  # of one episode, by the judge


@dataclass(frozen=True)
class Experiment:
    folder: Path
    checkpoint: Path
    task: str
    seed: int
    episodes: int
    judgments: int
    steps: int
    unseen: int
    recordings: int  # from which the parent is cloned, if it is not the checkpoint

    def __str__(self) -> str:
        return (
            f"{self.task}, training seed {self.seed}: {self.judgments} judgments ({TEACHER}) of "
            f"{self.episodes} stored episodes, {self.steps:,} new steps, {self.unseen} unseen seeds"
        )

    @cached_property
    def parent(self) -> Policy:
        """With its episodes stored."""
        parent = Policy.objects.filter(name="parent").first()
        parent = parent or self._new_parent()
        played = set(parent.episodes.values_list("seed", flat=True))
        if missing := [seed for seed in self._rated_seeds if seed not in played]:
            play_batch(self.task, [parent.name], missing)
        if parent.episodes.filter(seed__lt=DUEL_SEEDS.start).count() > self.episodes:
            raise SystemExit("This cache holds more episodes than that. Give another --cache.")
        return parent

    def study(self, label: str, taste: Taste | None = None) -> Study:
        name = f"{label}-{self.episodes}-{self.judgments}"
        study = Study.objects.filter(name=name).first() or self.empty_study(name)
        simulate_chosen(study, self.judgments, TEACHER, self.seed, lambda *_: None, taste)
        return study

    def empty_study(self, name: str) -> Study:
        seeds = self._rated_seeds
        return create_study(name, self.task, [self.parent.name], seeds=seeds, simulated=True)

    def tuned(self, study: Study) -> Policy:
        if not RewardModel.objects.filter(name=study.name).exists():
            self._run("train_reward_model", fit_settings(study=study.name, name=study.name))
        name = f"{study.name}-{self.steps}"
        if not Policy.objects.filter(name=name).exists():
            settings = tuning_settings("parent", study.name, name, self.steps, stored=self.episodes)
            self._run("tune_planner", settings)
        return Policy.objects.get(name=name)

    def judged(self, policy: Policy) -> dict[int, Marks]:
        """On the unseen seeds. They are kept outside the arena, where nothing can learn of them."""
        file, seeds = self.folder / f"{self.task}-{policy.sha256[:12]}.jsonl", self._unseen_seeds
        lines = file.read_text().splitlines() if file.exists() else []
        marks = {each["seed"]: each for each in map(json.loads, lines)}
        if missing := [seed for seed in seeds if seed not in marks]:
            for each in play(self.task, missing, checkpoint_path(policy)):
                assert each.verdict
                marks[each.seed] = each.verdict.measures | {
                    "seed": each.seed,
                    "steps": len(each.actions),
                    "success": each.verdict.success,
                    "score": float(each.verdict.scores.sum()),
                }
                with file.open("a") as kept:
                    print(json.dumps(marks[each.seed]), file=kept)
        return {seed: marks[seed] for seed in seeds}

    def _new_parent(self) -> Policy:
        if not self.recordings:
            return register_checkpoint("parent", self.checkpoint)
        # As somebody else's, the teacher's episodes name no options, and no coach corrects them.
        anonymous = {"kind": Policy.Kind.EXTERNAL, "world": "voxel"}
        player, _ = Policy.objects.get_or_create(name="recorded", defaults=anonymous)
        if not player.episodes.exists():
            seeds = TRAINING_SEEDS[self.seed * self.recordings :][: self.recordings]
            play_batch(self.task, ["teacher"], seeds)
            Episode.objects.update(policy=player)
        cloning = pretraining_settings("parent", [self.task], [player.name], self.recordings)
        self._run("pretrain", cloning)
        return Policy.objects.get(name="parent")

    @property
    def _rated_seeds(self) -> range:
        return RATED_SEEDS[self.seed * MAX_SEEDS :][: self.episodes]

    @property
    def _unseen_seeds(self) -> range:
        return DUEL_SEEDS[1 : 1 + self.unseen]

    def _run(self, kind: str, settings: dict[str, Any]) -> None:
        start_run(kind, settings, seed=self.seed, queue=False, resume=True)

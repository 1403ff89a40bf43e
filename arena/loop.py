"""Where each task stands in the loop, and what an operator should do next."""

from dataclasses import dataclass, field
from typing import NamedTuple

from django.db.models import Count, Exists, F, OuterRef

from arena.templatetags.console import link
from raters.models import Study
from rewardmodel.evidence import FEWEST_JUDGMENTS
from rewardmodel.models import RewardModel
from training.rounds.models import Improvement
from trajectories.models import Episode, Policy, Task


class Stage(NamedTuple):
    name: str
    noun: str  # "one,many", as the pluralize filter takes it
    url: str
    amount: int
    simulated: int = 0  # counted apart: they show the loop, and say nothing about people's taste


class Step(NamedTuple):
    stage: str
    label: str
    reason: str
    url: str


@dataclass
class Place:
    """All that there is of one task. The lists are oldest first."""

    task: Task
    episodes: int = 0
    studies: list[Study] = field(default_factory=list)
    rewards: list[RewardModel] = field(default_factory=list)
    tuned: list[tuple[Policy, RewardModel]] = field(default_factory=list)
    unplayed: set[Policy] = field(default_factory=set)
    improvements: list[Improvement] = field(default_factory=list)

    @property
    def started(self) -> bool:
        return bool(self.episodes or self.studies)

    @property
    def stages(self) -> list[Stage]:
        def stage(name: str, noun: str, page: str, amounts: list[tuple[int, bool]]) -> Stage:
            real, simulated = (sum(n for n, kind in amounts if kind is it) for it in (False, True))
            return Stage(name, noun, link(page), real, simulated)

        judgments = [(study.answered, study.simulated) for study in self.studies]
        rewards = [(1, reward.simulated) for reward in self.rewards]
        tuned = [(1, reward.simulated) for _, reward in self.tuned]
        duels = [(1, study.simulated) for study in self.studies if study.kind == Study.Kind.DUEL]
        return [
            Stage("Play", "episode,episodes", link("episodes:list", task=self.task), self.episodes),
            stage("Rate", "judgment,judgments", "studies:list", judgments),
            stage("Learn", "reward model,reward models", "rewardmodel:list", rewards),
            stage("Tune", "tuned policy,tuned policies", "trajectories:policies", tuned),
            stage("Prove", "blind duel,blind duels", "studies:list", duels),
        ]

    @property
    def step(self) -> Step:
        """Only people's judgments move a task along."""
        return self._in_rounds() or self._to_first_reward() or self._to_proof()

    @property
    def improvable(self) -> Study | None:
        """The newest study from whose people rounds could start now."""
        if not self.task.playable_in or any(each.running for each in self.improvements):
            return None
        fit = [s for s in self.studies if s.kind == Study.Kind.RANKING and not s.simulated]
        return fit[-1] if fit else None

    def _in_rounds(self) -> Step | None:
        latest = next((each for each in reversed(self.improvements) if not each.simulate), None)
        if latest is None:
            return None
        if latest.finished_at is None:
            reason = f"{latest} is {latest.state}, with {latest.champion} as its champion."
            return Step("Tune", "Follow the rounds", reason, latest.get_absolute_url())
        if any(not r.simulated and r.created_at > latest.finished_at for r in self.rewards):
            return None
        reason = f"{latest} ended with {latest.champion} as the champion."
        return Step("Prove", "Read the result", reason, latest.get_absolute_url())

    def _to_first_reward(self) -> Step | None:
        task, studies = self.task, [study for study in self.studies if not study.simulated]
        if not self.episodes and task.playable_in:
            url = link("trajectories:new_batch", task=task, world=task.playable_in[0])
            return Step("Play", "Launch a batch", "Raters need episodes to compare.", url)
        if not self.episodes:
            url = link("imports:new", task=task)
            return Step("Play", "Import episodes", "Raters need videos to compare.", url)
        judgments = sum(study.answered for study in studies if study.kind != Study.Kind.DUEL)
        if judgments < FEWEST_JUDGMENTS:
            if not any(study.state == Study.State.OPEN for study in studies):
                url = link("studies:new", task=task)
                return Step("Rate", "Open a study", "Choose the policies to compare.", url)
            reason = f"A reward model needs {FEWEST_JUDGMENTS - judgments} more judgments."
            return Step("Rate", "Rate pairs", reason, link("rating:home"))
        if all(reward.simulated for reward in self.rewards):
            reason = f"{judgments:,} judgments are ready to learn from."
            return Step("Learn", "Train a reward model", reason, link("rewardmodel:list"))
        return None

    def _to_proof(self) -> Step:
        task, reward = self.task, [each for each in self.rewards if not each.simulated][-1]
        child = next((policy for policy, used in reversed(self.tuned) if used == reward), None)
        if child is None and reward.world not in task.playable_in:
            reason = "No agent can play this task here, so its loop ends with the ranking."
            return Step("Learn", "See the leaderboard", reason, link("standings:leaderboard"))
        if child is None:
            url = link("training:tune", reward_model=reward.pk)
            return Step("Tune", "Tune a planner", f"{reward} is ready to tune against.", url)
        both = {"task": task, "policies": child.with_parent}
        if child in self.unplayed:
            url = link("trajectories:new_batch", **both, seeds=_fresh_seeds(child))
            return Step("Prove", "Roll out", f"Play {child} beside its parent on new seeds.", url)
        duels = [s for s in self.studies if s.challenger_id == child.pk and not s.simulated]
        if not duels:
            url = link("studies:new", **both, challenger=child)
            return Step("Prove", "Open a duel", f"Ask blind whether {child} is better.", url)
        if duels[-1].state == Study.State.OPEN:
            reason = f"{duels[-1]} stops by itself once it has decided."
            return Step("Prove", "Rate pairs", reason, link("rating:home"))
        reason = f"{duels[-1]} is {duels[-1].state}. More judgments can start another round."
        return Step("Prove", "Read the result", reason, duels[-1].get_absolute_url())


def _fresh_seeds(policy: Policy) -> str:
    """A range of this policy's own, far above the seeds that people type."""
    first = 10_000_000 + 100 * policy.pk
    return f"{first}-{first + 49}"


def places() -> list[Place]:
    """One for each task, in six queries however much is stored."""
    tasks = Task.objects.in_bulk()
    found = {pk: Place(task) for pk, task in tasks.items()}
    for task, count in Episode.objects.values_list("task").annotate(Count("pk")):
        found[task].episodes = count
    studies = Study.objects.defer("tally", "seeds", "instructions", "consent").order_by("pk")
    for study in studies:
        if study.task_id:
            found[study.task_id].studies.append(study)
    rewards = {each.name: each for each in RewardModel.objects.defer("judgments").order_by("pk")}
    for reward in rewards.values():
        found[reward.task_id].rewards.append(reward)
    played = Exists(Episode.objects.filter(policy=OuterRef("pk")))
    children = Policy.objects.exclude(run=None).select_related("run", "parent")
    for policy in children.annotate(played=played):
        if policy.run and (used := rewards.get(policy.run.settings.get("reward_model"))):
            found[used.task_id].tuned.append((policy, used))
            if not policy.played:
                found[used.task_id].unplayed.add(policy)
    improvements = Improvement.objects.select_related("champion").defer("report").order_by("pk")
    for improvement in improvements.annotate(task=F("study__task")):
        found[improvement.task].improvements.append(improvement)
    return list(found.values())

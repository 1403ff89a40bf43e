"""The run that has a task's judge score a policy, alone or seed for seed against another."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from django.urls import reverse

from agent.playing import play
from agent.spectating import Sight
from jobs.attempts import Attempt
from training.evaluation import robustness
from training.evaluation.album import Album
from training.evaluation.background import learning_of, preference_of, seen_seeds
from training.evaluation.milestones import milestone_table, stalls, steps_to_goal
from training.evaluation.option_use import OptionUse
from training.evaluation.orders import task_of
from training.evaluation.outcomes import Outcome, findings, outcome_of
from training.evaluation.wording import detail_lines
from training.exhibits import Exhibits
from trajectories.catalogue import find_policy
from trajectories.checkpoints import player_of
from trajectories.live.broadcast import Broadcast
from trajectories.models import Policy
from worlds.conditions import USUAL, Conditions
from worlds.guests.crashes import Crash
from worlds.milestones import stage_names
from worlds.playthrough import Playthrough
from worlds.seeds import parse_seeds

Outcomes = dict[int, Outcome]  # by seed


def evaluate(attempt: Attempt) -> dict[str, Any]:
    settings = attempt.settings
    names = [name for name in (settings["policy"], settings["against"]) if name]
    with Exhibits() as exhibits:
        with Broadcast(attempt) as broadcast:
            session = _Session(attempt, list(map(find_policy, names)), broadcast)
            outcomes, details = zip(
                *(session.examine(policy, exhibits) for policy in session.policies), strict=True
            )
        result = findings(
            session.task.name, session.world, names, list(outcomes), len(session.seeds)
        )
        lines = [result["summary"], *detail_lines(settings, details)]
        # Only these routes are loaded: all of them would add half a second to the command.
        report = reverse("evaluation", "training.evaluation.reports", [attempt.job.pk])
        result |= {
            "summary": "\n".join(lines),
            "links": [{"label": "Open the report", "url": report}],
            "details": list(details),
            "exhibits": exhibits.listed,
        }
        with attempt.writing():
            return attempt.finish(result)


class _Session:
    def __init__(self, attempt: Attempt, policies: list[Policy], broadcast: Broadcast) -> None:
        settings = attempt.settings
        self.task, self.world = task_of(settings), settings["world"]
        self.policies, self.seeds = policies, parse_seeds(settings["seeds"])
        self._attempt, self._broadcast = attempt, broadcast
        self._variants = {
            policy: robustness.variants(
                settings.get("robustness", ()), policy, self.task, self.world
            )
            for policy in policies
        }
        varied = sum(not v.skipped for policy in policies for v in self._variants[policy])
        self._played, self._planned = 0, (len(policies) + varied) * len(self.seeds)

    def examine(self, policy: Policy, exhibits: Exhibits) -> tuple[Outcomes, dict[str, Any]]:
        album, options = Album(), OptionUse()
        outcomes, crashes = self._play(policy, USUAL, "", album, options.add)
        varied = [
            robustness.variant_row(variant, outcomes, len(self.seeds), self._vary(policy, variant))
            for variant in self._variants[policy]
        ]
        ordered = [(seed, outcomes.get(seed)) for seed in self.seeds]
        details = {
            "policy": policy.name,
            "plays": [{"seed": seed, **_cell(outcome)} for seed, outcome in ordered],
            "crashes": [{"seed": c.seed, "cause": c.cause} for c in crashes if c.lost],
            "seen_seeds": seen_seeds(policy, self.seeds),
            "over_seeds": robustness.over_seeds(outcomes, self.task, self.world),
            "robustness": varied,
            "options": options.summary(),
            "learning": learning_of(policy, self.task.name),
            "preference": preference_of(policy.name, self.task.name, self.world),
        }
        if self.task.rewarded:
            played, pictures = list(outcomes.values()), album.exhibit(exhibits)
            table = milestone_table(stage_names(self.task), played)
            details |= {
                "milestones": [row | {"picture": pictures.get(row["name"])} for row in table],
                "steps_to_goal": steps_to_goal(played),
                "stalls": stalls([row["name"] for row in table], played),
            }
        return outcomes, details

    def _vary(self, policy: Policy, variant: robustness.Variant) -> Outcomes:
        if variant.skipped:
            return {}
        return self._play(policy, variant.conditions, variant.name)[0]

    def _play(
        self,
        policy: Policy,
        conditions: Conditions,
        label: str,
        album: Album | None = None,
        on_play: Callable[[Playthrough], object] | None = None,
    ) -> tuple[Outcomes, list[Crash]]:
        outcomes: Outcomes = {}
        crashes: list[Crash] = []
        note = f"Playing {policy}{label and f': {label}'}"

        def spectate(sight: Sight) -> None:
            self._broadcast.see(sight)
            if album:
                album.see(sight)

        def crashed(crash: Crash) -> None:
            crashes.append(crash)
            self._played += crash.lost
            self._broadcast.announce(policy.name, label)
            if album:
                album.forget(crash.seed)

        def report() -> None:
            self._attempt.progress(self._played / self._planned, note)

        self._broadcast.announce(policy.name, label)
        for each in play(
            self.task,
            self.seeds,
            player_of(policy),
            world=self.world,
            any_world=self._attempt.settings["any_world"],
            on_crash=crashed,
            on_step=spectate,
            meanwhile=report,
            conditions=conditions,
        ):
            stages = album.close(each.seed) if album else {}
            outcomes[each.seed] = replace(outcome_of(each), milestones=stages)
            if on_play:
                on_play(each)
            self._played += 1
            report()
        return outcomes, crashes


def _cell(outcome: Outcome | None) -> dict[str, Any]:
    if outcome is None:
        return {"ending": "crashed"}
    return {
        "ending": outcome.ending,
        "steps": outcome.steps,
        "success": outcome.success,
        "score": outcome.score and round(outcome.score, 3),
        "milestones": outcome.milestones,
    }

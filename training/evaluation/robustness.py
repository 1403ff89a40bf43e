"""How success varies over seeds, and when the same seeds look or answer differently."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import comb
from statistics import stdev
from typing import Any

from raters.statistics.binomial import binomial_interval
from training.evaluation.milestones import spread
from training.evaluation.outcomes import Outcome, tally
from trajectories.models import Policy
from worlds.conditions import Conditions
from worlds.tasks import TaskSpec
from worlds.voxel.art.atlas import TEXTURE_PACKS
from worlds.voxel.looks import INTERFACES, STANDARD, Look
from worlds.voxel.scenarios import SCENARIOS

WORST_SEEDS = 5
_CONDITIONS = {
    "textures": {
        f"{pack} textures": Conditions(Look(texture_pack=pack))
        for pack in TEXTURE_PACKS
        if pack != STANDARD.texture_pack
    },
    "interface": {
        f"{name} interface": Conditions(Look(interface=name))
        for name in INTERFACES
        if name != STANDARD.interface
    },
    "noise": {
        "light pixel noise": Conditions(noise=8),
        "heavy pixel noise": Conditions(noise=24),
        "sticky actions": Conditions(sticky=0.25),
    },
}


@dataclass(frozen=True)
class Variant:
    kind: str
    name: str
    conditions: Conditions
    skipped: str  # why it is not played, if it is not


def variants(kinds: Sequence[str], policy: Policy, task: TaskSpec, world: str) -> list[Variant]:
    return [
        Variant(kind, name, conditions, _obstacle(conditions, policy, task, world))
        for kind in kinds
        for name, conditions in _CONDITIONS[kind].items()
    ]


def _obstacle(conditions: Conditions, policy: Policy, task: TaskSpec, world: str) -> str:
    if world != "voxel" and conditions.look != STANDARD:
        return "The real game's textures and interface cannot be changed from here."
    if world != "voxel" and not task.rewarded:
        return "Only people can judge this task in the real game."
    if policy.kind == Policy.Kind.SCRIPTED and not conditions.sticky:
        return "A script does not look at the frames."
    if policy.kind == Policy.Kind.SCRIPTED and policy.name == "teacher":
        return "The teacher counts on each of its actions being carried out."
    return ""


def variant_row(
    variant: Variant, usual: dict[int, Outcome], seeds: int, varied: dict[int, Outcome]
) -> dict[str, Any]:
    """`differs` is McNemar's exact test at 5%, on the seeds whose success changed."""
    row = {"kind": variant.kind, "name": variant.name, "skipped": variant.skipped}
    if variant.skipped:
        return row
    both = [(usual[seed].success, varied[seed].success) for seed in usual.keys() & varied.keys()]
    lost, gained = both.count((True, False)), both.count((False, True))
    as_lopsided = 2 * sum(comb(lost + gained, fewer) for fewer in range(min(lost, gained) + 1))
    differs = as_lopsided / 2 ** (lost + gained) < 0.05
    changes = {"seeds_lost": lost, "seeds_gained": gained, "differs": differs}
    return row | tally(varied, seeds) | changes


def over_seeds(outcomes: dict[int, Outcome], task: TaskSpec, world: str) -> dict[str, Any] | None:
    scores = {seed: each.score for seed, each in outcomes.items() if each.score is not None}
    if len(scores) < 2:
        return None
    biomes = SCENARIOS[task.name].biomes if world == "voxel" else ()
    by_biome = {
        biome: [bool(outcomes[seed].success) for seed in scores if seed % len(biomes) == place]
        for place, biome in enumerate(biomes if len(biomes) > 1 else ())
    }
    return {
        "scores": spread(list(scores.values())),
        "deviation": stdev(scores.values()),
        "worst_seeds": sorted(scores, key=lambda seed: (scores[seed], seed))[:WORST_SEEDS],
        "biomes": [
            {
                "biome": biome,
                "episodes": len(successes),
                "success_rate": sum(successes) / len(successes),
                "success_interval": binomial_interval(sum(successes), len(successes)),
            }
            for biome, successes in by_biome.items()
            if successes
        ],
    }

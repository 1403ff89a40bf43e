"""Episodes whose worth raters are told, in an example or in practice, and so cannot judge blind."""

from collections.abc import Collection

from django.db.models import Q, QuerySet

from raters.models import Pair, Role, Study


def taught_episodes(study: Study) -> set[int]:
    if study.simulated:  # its raters read nothing
        return set()
    practice = study.pairs.filter(role=Role.PRACTICE).values_list("episode_a", "episode_b")
    return set(study.examples.values_list("episode", flat=True)).union(*practice)


def showing(episodes: Collection[int]) -> Q:
    """Pairs with any of these episodes."""
    return Q(episode_a__in=episodes) | Q(episode_b__in=episodes)


def blind_work(study: Study) -> QuerySet[Pair]:
    return study.pairs.filter(role=Role.WORK).exclude(showing(taught_episodes(study)))

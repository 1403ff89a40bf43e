"""Tags and filters that every template has without loading them."""

from typing import Any

from django import template
from django.urls import reverse

from jobs.recovery import full_queues

register = template.Library()
register.simple_tag(full_queues)

NAVIGATION = (
    ("Overview", "home"),
    ("Batches", "trajectories:batches"),
    ("Episodes", "episodes:list"),
    ("Studies", "studies:list"),
    ("Raters", "raters:list"),
    ("Leaderboard", "standings:leaderboard"),
    ("Exports", "exchange:export"),
    ("Rewards", "rewardmodel:list"),
    ("Tune", "training:tune"),
    ("Rounds", "rounds:list"),
    ("Policies", "trajectories:policies"),
    ("Runs", "jobs:runs"),
    ("API", "tokens"),
)


@register.simple_tag(takes_context=True)
def navigation(context: template.Context) -> list[dict[str, Any]]:
    """The console's links. The current one is the longest that the page's address starts with."""
    links = {label: reverse(name) for label, name in NAVIGATION}
    path = context["request"].path
    above = [url for url in links.values() if url == path or (url != "/" and path.startswith(url))]
    current = max(above, key=len, default=None)
    return [{"label": label, "url": url, "current": url == current} for label, url in links.items()]


@register.simple_tag
def link(name: str, /, **query: Any) -> str:
    """A page's address with a query, in which a list repeats its key."""
    return reverse(name, query=query)


@register.filter
def duration(seconds: float) -> str:
    """`45 s`, `3 min 20 s` or `2 h 5 min`."""
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    if hours:
        return f"{hours} h {minutes} min"
    return f"{minutes} min {seconds} s" if minutes else f"{seconds} s"


@register.filter
def percent(share: float | None) -> str:
    return "n/a" if share is None else f"{share:.0%}"

"""Tags and filters that every template has without loading them."""

from typing import Any

from django import template
from django.urls import reverse

from jobs.recovery import full_queues
from jobs.waits import roughly

register = template.Library()
register.simple_tag(full_queues)

# The sections, each with its pages. A section's link leads to its first page.
NAVIGATION = {
    "Overview": {"Overview": "home"},
    "Play": {
        "Batches": "trajectories:batches",
        "Episodes": "episodes:list",
        "Policies": "trajectories:policies",
    },
    "Feedback": {
        "Studies": "studies:list",
        "Raters": "raters:list",
        "Leaderboard": "standings:leaderboard",
        "Exports": "exchange:export",
    },
    "Improve": {
        "Rewards": "rewardmodel:list",
        "Tune": "training:tune",
        "Rounds": "rounds:list",
    },
    "Train": {
        "Clone": "training:pretrain",
        "Hierarchy": "hierarchy",
        "Flat baseline": "flat",
        "Videos": "videos:overview",
        "Find options": "discover_options",
        "Team": "team",
    },
    "Evaluate": {
        "Evaluations": "training:evaluate",
        "Red team": "audits:red_team",
        "Ablations": "ablations:list",
    },
    "Runs": {"Runs": "jobs:runs"},
    "API": {"API": "tokens"},
}


@register.simple_tag(takes_context=True)
def navigation(context: template.Context) -> list[dict[str, Any]]:
    """The console's sections. The current page is the longest that the address starts with."""
    urls = {name: reverse(name) for pages in NAVIGATION.values() for name in pages.values()}
    path = context["request"].path
    above = [url for url in urls.values() if url == path or (url != "/" and path.startswith(url))]
    current, sections = max(above, key=len, default=None), []
    for section, names in NAVIGATION.items():
        pages = [
            {"label": label, "url": urls[name], "current": urls[name] == current}
            for label, name in names.items()
        ]
        here = any(page["current"] for page in pages)
        sections.append({"label": section, "url": pages[0]["url"], "current": here, "pages": pages})
    return sections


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


register.filter(roughly)


@register.filter
def spoken(name: str) -> str:
    """An option's or an item's name, in words."""
    return name.replace("_", " ")


@register.filter
def percent(share: float | None) -> str:
    return "n/a" if share is None else f"{share:.0%}"

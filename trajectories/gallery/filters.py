"""The ways to narrow and order episodes, for the gallery and the API alike."""

from typing import Any

import django_filters as filters
from django import forms
from django.db.models import F, QuerySet

from trajectories.imports.forms import ENDING_CHOICES
from trajectories.models import WORLD_CHOICES, Episode, Policy, Task

ORDERS: dict[str, Any] = {
    "oldest": F("pk").asc(),
    "longest": F("steps").desc(),
    "shortest": F("steps").asc(),
    "best": F("score").desc(nulls_last=True),
    "worst": F("score").asc(nulls_last=True),
}
_YES_OR_NO = forms.Select(choices=[("", "any"), ("true", "yes"), ("false", "no")])
_IN_64_BITS = {"min_value": -(2**63), "max_value": 2**63 - 1}


class _Whole(filters.NumberFilter):
    field_class = forms.IntegerField


class EpisodeFilter(filters.FilterSet):
    task = filters.ModelChoiceFilter(
        queryset=Task.objects.only("name"), to_field_name="name", empty_label="any"
    )
    policy = filters.ModelChoiceFilter(
        queryset=Policy.objects.only("name"), to_field_name="name", empty_label="any"
    )
    world = filters.ChoiceFilter(choices=WORLD_CHOICES, empty_label="any")
    seed = _Whole(**_IN_64_BITS)
    batch = _Whole(**_IN_64_BITS)
    ending = filters.ChoiceFilter(choices=ENDING_CHOICES, empty_label="any")
    success = filters.BooleanFilter(label="Succeeded", widget=_YES_OR_NO)
    incomplete = filters.BooleanFilter(widget=_YES_OR_NO)
    has_video = filters.BooleanFilter(label="Has video", method="by_video", widget=_YES_OR_NO)
    order = filters.ChoiceFilter(
        label="Order",
        choices=[(name, name) for name in ORDERS],
        method="sort",
        empty_label="newest",
    )

    def by_video(self, episodes: QuerySet[Episode], _: str, wanted: bool) -> QuerySet[Episode]:
        return episodes.exclude(video="") if wanted else episodes.filter(video="")

    def sort(self, episodes: QuerySet[Episode], _: str, order: str) -> QuerySet[Episode]:
        return episodes.order_by(ORDERS[order], "-pk")

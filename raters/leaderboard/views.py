"""The leaderboard page. Like the whole console it is for operators, so no rater can see it."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from jobs.pages import shown_on
from raters.leaderboard.drawing import Axis, win_matrix
from raters.models import Study
from raters.scope import find_scope
from raters.standings import leaderboard
from trajectories.models import WORLD_CHOICES, Task


class ScopeForm(forms.Form):
    """The arguments of `find_scope`."""

    study = forms.ChoiceField(required=False)
    task = forms.ChoiceField(required=False)
    world = forms.ChoiceField(required=False, choices=[("", "Any"), *WORLD_CHOICES])
    simulated = forms.BooleanField(required=False, label="Simulated raters")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for field, rows in (("study", Study.objects.order_by("-pk")), ("task", Task.objects.all())):
            choices = [("", "All"), *rows.values_list("name", "name")]
            self.fields[field].choices = choices  # type: ignore[attr-defined]


class LeaderboardForm(ScopeForm):
    plain = forms.BooleanField(required=False, label="Plain fit")


def show(request: HttpRequest) -> HttpResponse:
    form = LeaderboardForm(request.GET)
    context: dict[str, Any] = {"form": form}
    if form.is_valid():
        with shown_on(form):
            context |= _drawn(**form.cleaned_data)
    return render(request, "leaderboard/board.html", context)


def _drawn(study: str, task: str, world: str, simulated: bool, plain: bool) -> dict[str, Any]:
    # A study settles the world and the kind of rater, whatever the other controls still say.
    scope = find_scope(study, task) if study else find_scope("", task, world, simulated)
    scope = scope.in_one_world()
    board = leaderboard(scope, plain=plain)
    axis = Axis.holding(board.standings)
    return {
        "scope": scope,
        "board": board,
        "ticks": axis.ticks,
        "rows": [(standing, *axis.marks(standing)) for standing in board.standings],
        "matrix": win_matrix(board),
    }

"""The pages that start the search for options, and show what it found."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path

from jobs.models import Run, State
from training.options.orders import discovery_settings
from training.views import start
from trajectories.models import WORLD_CHOICES, Policy, Task


class DiscoveryForm(forms.Form):
    task = forms.ModelChoiceField(Task.objects.all(), to_field_name="name", empty_label=None)
    policy = forms.ModelChoiceField(
        Policy.objects.all(),
        to_field_name="name",
        empty_label=None,
        help_text="Whose stored episodes to read.",
    )
    world = forms.ChoiceField(choices=[("", "Wherever it played"), *WORLD_CHOICES], required=False)


def options(request: HttpRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(Run, pk=pk, kind="discover_options", state=State.DONE)
    found = run.result
    context = {
        "run": run,
        "found": found,
        "largest": max(option["share"] for option in found["options"]),
        "agreements": [
            ("At change points", found["agreement"]),
            ("At a fixed length", found["fixed_cuts"]),
        ],
    }
    return render(request, "training/options.html", context)


_RUN = {"kind": "discover_options", "form_class": DiscoveryForm, "settings_of": discovery_settings}
urlpatterns = [
    path("training/options/", start, _RUN, name="discover_options"),
    path("training/options/<int:pk>/", options, name="options"),
]

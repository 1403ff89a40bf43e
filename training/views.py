"""The pages that start tuning, evaluation and cloning."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.db.models import Model
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from agent.manifest import PRESETS
from agent.phrases import MINILM, OWN_WORDS
from jobs.pages import posted, shown_on
from jobs.queueing import start_run
from rewardmodel.models import RewardModel
from training import cloning_orders, orders
from training.evaluation.forms import EvaluateForm
from training.evaluation.orders import evaluation_settings
from training.evaluation.reports import latest_reports
from trajectories.models import MAX_NAME, WORLD_CHOICES, Policy
from worlds.tasks import TASKS

_TASKS = [(name, name) for name in TASKS]


def parent_field(help_text: str = "") -> "forms.ModelChoiceField[Policy]":
    return forms.ModelChoiceField(
        Policy.objects.filter(kind=Policy.Kind.LEARNED),
        label="Parent policy",
        to_field_name="name",
        empty_label=None,
        help_text=help_text,
    )


class TuneForm(forms.Form):
    policy = parent_field()
    reward_model = forms.ModelChoiceField(RewardModel.objects.defer("judgments"), empty_label=None)
    name = forms.CharField(label="Name of the new policy", max_length=MAX_NAME)
    world = forms.TypedChoiceField(choices=WORLD_CHOICES, required=False, empty_value="voxel")
    steps = forms.IntegerField(
        label="New steps to play",
        required=False,
        help_text="Leave empty for {voxel:,} in the voxel world, and none in MineRL.".format(
            **orders.DEFAULT_STEPS
        ),
    )
    stored = forms.IntegerField(
        label="Stored episodes to learn from",
        required=False,
        help_text="The parent's newest. Leave empty for all of them if it plays no new step.",
    )
    any_world = forms.BooleanField(
        label="Allow a parent or reward from another world", required=False
    )


class PretrainForm(forms.Form):
    name = forms.CharField(label="Name of the new policy", max_length=MAX_NAME)
    task = forms.MultipleChoiceField(
        choices=_TASKS,
        label="Tasks",
        initial=cloning_orders.BASALT_TASKS,
        widget=forms.CheckboxSelectMultiple,
    )
    from_policy = forms.MultipleChoiceField(
        choices=lambda: Policy.objects.values_list("name", "name"),
        label="Learn from the episodes of",
        initial=["coach"],
        widget=forms.CheckboxSelectMultiple,
        required=False,
        help_text="The coach's and the teacher's are recorded as needed.",
    )
    world = forms.ChoiceField(choices=WORLD_CHOICES)
    episodes = forms.IntegerField(
        initial=cloning_orders.EPISODES, help_text="At most, of each task and policy."
    )
    practice = forms.IntegerField(
        required=False,
        help_text="Steps a task in which the coach corrects it. Leave it empty for the usual.",
    )
    epochs = forms.FloatField(initial=cloning_orders.EPOCHS)
    start_from = forms.ModelChoiceField(
        Policy.objects.filter(kind=Policy.Kind.LEARNED),
        to_field_name="name",
        required=False,
        empty_label="New weights",
    )
    preset = forms.ChoiceField(
        choices=[(name, name) for name in PRESETS], initial="cpu", help_text="Of new weights."
    )
    text_encoder = forms.TypedChoiceField(
        choices=[(OWN_WORDS, "Its own words"), (MINILM, "MiniLM, from the text extra")],
        required=False,
        empty_value=OWN_WORDS,
        help_text="How it reads a phrase that tells it what to do.",
    )
    levels = forms.TypedChoiceField(
        choices=[(3, "Three"), (2, "Two: no planner"), (1, "One: no planner and no goals")],
        coerce=int,
        required=False,
        empty_value=3,  # type: ignore[arg-type]
        help_text="Fewer make a baseline for one rewarded task.",
    )


def start(
    request: HttpRequest,
    kind: str,
    form_class: type[forms.Form],
    settings_of: Callable[..., dict[str, Any]],
    **shown: Any,
) -> HttpResponse:
    form = posted(form_class, request)
    if form.is_valid():
        asked = {k: str(v) if isinstance(v, Model) else v for k, v in form.cleaned_data.items()}
        with shown_on(form):
            return redirect(start_run(kind, settings_of(**asked), user=request.user))
    context = {"form": form, "has_reward": RewardModel.objects.exists(), **shown}
    return render(request, f"training/{kind}.html", context)


_TUNE = {"kind": "tune_planner", "form_class": TuneForm, "settings_of": orders.tuning_settings}
_EVALUATE = {
    "kind": "evaluate",
    "form_class": EvaluateForm,
    "settings_of": evaluation_settings,
    "latest_reports": latest_reports,
}
_CLONE = {
    "kind": "pretrain",
    "form_class": PretrainForm,
    "settings_of": cloning_orders.pretraining_settings,
}

app_name = "training"
urlpatterns = [
    path("training/", start, _TUNE, name="tune"),
    path("training/evaluate/", start, _EVALUATE, name="evaluate"),
    path("training/clone/", start, _CLONE, name="pretrain"),
]

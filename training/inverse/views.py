"""The pages of video pre-training: its three steps, their forms, and a model key by key."""

from django import forms
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path

from training.inverse import orders
from training.labelling import CLONABLE
from training.models import InferredActions, InverseModel
from training.views import start
from trajectories.models import MAX_NAME, WORLD_CHOICES, Episode, Policy, Task
from worlds.actions import KEYS
from worlds.tasks import STEPS_PER_SECOND


def _names(model: type[Policy | Task], required: bool = False) -> forms.Field:
    return forms.MultipleChoiceField(
        choices=lambda: model.objects.values_list("name", "name"),
        widget=forms.CheckboxSelectMultiple,
        required=required,
        help_text="Whose play to learn from." if required else "Leave empty for all.",
    )


class LearnForm(forms.Form):
    policies = _names(Policy, required=True)
    tasks = _names(Task)
    world = forms.ChoiceField(
        choices=[("", "Wherever they played"), *WORLD_CHOICES], required=False
    )
    name = forms.CharField(label="Name of the new model", max_length=MAX_NAME, required=False)
    steps = forms.IntegerField(initial=orders.STEPS, help_text="Of play to read, at most.")
    updates = forms.IntegerField(
        initial=orders.UPDATES, help_text="The default takes a minute or two of one core."
    )


class LabelForm(forms.Form):
    model = forms.ModelChoiceField(
        InverseModel.objects.only("name"), to_field_name="name", empty_label=None
    )
    policies = _names(Policy)
    tasks = _names(Task)
    world = forms.ChoiceField(choices=[("", "The model's own"), *WORLD_CHOICES], required=False)
    any_world = forms.BooleanField(label="Allow a model from another world", required=False)


def overview(request: HttpRequest) -> HttpResponse:
    models = InverseModel.objects.annotate(videos=Count("inferred")).order_by("-pk")
    context = {
        "page": Paginator(models, 50).get_page(request.GET.get("page")),
        "waiting": Episode.objects.exclude(CLONABLE).count(),
        "labelled": InferredActions.objects.values("episode").distinct().count(),
    }
    return render(request, "training/videos.html", context)


def inverse_model(request: HttpRequest, pk: int) -> HttpResponse:
    model = get_object_or_404(InverseModel, pk=pk)
    pressed = {key["key"] for key in model.held_out["keys"]}
    context = {
        "model": model,
        "seconds": model.steps / STEPS_PER_SECOND,
        "videos": model.inferred.count(),
        "unmeasured": [key for key in KEYS if key not in pressed],
        "trusted": orders.TRUSTED,
    }
    return render(request, "training/inverse_model.html", context)


_LEARN = {
    "kind": "train_inverse_model",
    "form_class": LearnForm,
    "settings_of": orders.inverse_model_settings,
}
_LABEL = {"kind": "label_videos", "form_class": LabelForm, "settings_of": orders.labelling_settings}

app_name = "videos"
urlpatterns = [
    path("training/videos/", overview, name="overview"),
    path("training/videos/learn/", start, _LEARN, name="learn"),
    path("training/videos/label/", start, _LABEL, name="label"),
    path("training/videos/models/<int:pk>/", inverse_model, name="model"),
]

"""The list of reward models, each one's report, and the buttons that order their work."""

from django import forms
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from jobs.queueing import start_run
from raters.models import Study
from rewardmodel.demonstrations import RIVAL
from rewardmodel.evidence import ENCODER, FEWEST_JUDGMENTS, fit_settings, pools
from rewardmodel.models import EncoderKind, RewardModel
from rewardmodel.orders import scoring_settings
from rewardmodel.reports import disputes, plots
from rewardmodel.steering import steer
from trajectories.models import Episode, Policy, Task
from worlds.errors import UserError

_OFFERED = 100  # policies in a menu


class FitForm(forms.Form):
    study = forms.CharField(required=False, empty_value=None)
    name = forms.CharField(required=False, empty_value=None)
    task = forms.CharField(required=False, empty_value=None)
    world = forms.CharField(required=False, empty_value=None)
    simulated = forms.NullBooleanField(required=False)
    official_seeds = forms.BooleanField(required=False)
    encoder = forms.CharField(required=False, empty_value=None)
    demonstrations = forms.CharField(required=False, empty_value=None)
    repeat = forms.CharField(required=False, empty_value=None)


def reward_models(request: HttpRequest) -> HttpResponse:
    fitted = RewardModel.objects.defer("judgments", "report").select_related("task")
    context = {
        "page": Paginator(fitted, 50).get_page(request.GET.get("page")),
        "pools": pools(),
        "fewest": FEWEST_JUDGMENTS,
        "encoders": EncoderKind.choices,
        "usual_encoder": ENCODER,
        "tasks": Task.objects.filter(
            pk__in=Episode.objects.filter(policy__name=RIVAL).values("task")
        ),
        "policies": Policy.objects.exclude(name=RIVAL).order_by("-pk")[:_OFFERED],
    }
    return render(request, "rewardmodel/list.html", context)


def report(request: HttpRequest, pk: int) -> HttpResponse:
    model = get_object_or_404(RewardModel.objects.defer("judgments"), pk=pk)
    context = {"model": model, "report": model.report, "disputes": disputes(model)}
    return render(request, "rewardmodel/report.html", context | plots(model.report))


@require_POST
def train(request: HttpRequest) -> HttpResponse:
    form = FitForm(request.POST)
    if not form.is_valid():
        raise UserError("The form could not be read.")
    settings = fit_settings(**form.cleaned_data)
    return redirect(start_run("train_reward_model", settings, user=request.user))


@require_POST
def score(request: HttpRequest, episode: int) -> HttpResponse:
    settings = scoring_settings(request.POST.get("reward_model", ""), [episode])
    return redirect(start_run("score_episodes", settings, user=request.user))


@require_POST
def steering(request: HttpRequest, study: int) -> HttpResponse:
    steered = get_object_or_404(Study, pk=study)
    steer(steered, "on" in request.POST)
    return redirect(steered)


app_name = "rewardmodel"
urlpatterns = [
    path("rewards/", reward_models, name="list"),
    path("rewards/train/", train, name="train"),
    path("rewards/<int:pk>/", report, name="report"),
    path("rewards/score/<int:episode>/", score, name="score"),
    path("rewards/steering/<int:study>/", steering, name="steering"),
]

"""The page of reward models, with a button for each pool of judgments."""

from django import forms
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from jobs.queueing import start_run
from rewardmodel.evidence import FEWEST_JUDGMENTS, fit_settings, pools
from rewardmodel.models import RewardModel
from worlds.errors import UserError


class FitForm(forms.Form):
    study = forms.CharField(required=False, empty_value=None)
    name = forms.CharField(required=False, empty_value=None)
    task = forms.CharField(required=False, empty_value=None)
    world = forms.CharField(required=False, empty_value=None)
    simulated = forms.NullBooleanField(required=False)
    official_seeds = forms.BooleanField(required=False)


def reward_models(request: HttpRequest) -> HttpResponse:
    fitted = RewardModel.objects.defer("judgments").select_related("task")
    context = {
        "page": Paginator(fitted, 50).get_page(request.GET.get("page")),
        "pools": pools(),
        "fewest": FEWEST_JUDGMENTS,
    }
    return render(request, "rewardmodel/list.html", context)


@require_POST
def train(request: HttpRequest) -> HttpResponse:
    form = FitForm(request.POST)
    if not form.is_valid():
        raise UserError("The form could not be read.")
    settings = fit_settings(**form.cleaned_data)
    return redirect(start_run("train_reward_model", settings, user=request.user))


app_name = "rewardmodel"
urlpatterns = [
    path("rewards/", reward_models, name="list"),
    path("rewards/train/", train, name="train"),
]

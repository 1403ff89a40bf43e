"""The page and the API call that start a flat baseline."""

from django import forms
from django.http import HttpRequest, HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from jobs.api import RunSerializer, queue_run
from training.flat.orders import ALGORITHMS, HELP, flat_settings
from training.rewarded.asking import RewardedForm, RewardedSerializer
from training.views import start


class FlatForm(RewardedForm):
    algorithm = forms.ChoiceField(choices=[(name, name.upper()) for name in ALGORITHMS])
    kl_weight = forms.FloatField(label="KL weight", required=False, help_text=HELP["kl_weight"])
    learning_rate = forms.FloatField(required=False, help_text=HELP["learning_rate"])


class FlatSerializer(RewardedSerializer):
    algorithm = serializers.ChoiceField(list(ALGORITHMS), default="ppo")
    kl_weight = serializers.FloatField(required=False, help_text=HELP["kl_weight"])
    learning_rate = serializers.FloatField(required=False, help_text=HELP["learning_rate"])


def flat_page(request: HttpRequest) -> HttpResponse:
    return start(request, "train_flat", FlatForm, flat_settings)


@extend_schema(request=FlatSerializer, responses={202: RunSerializer})
@api_view(["POST"])
def flat_api(request: Request) -> Response:
    """Queue A2C or PPO of a one-level clone on a rewarded task."""
    return queue_run(request, "train_flat", FlatSerializer, flat_settings)

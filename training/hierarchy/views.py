"""The page and the API call that start hierarchical reinforcement learning."""

from django import forms
from django.http import HttpRequest, HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from jobs.api import RunSerializer, queue_run
from training.algorithms.hierarchy.switches import SWITCHES
from training.hierarchy.orders import FIXED_LENGTH, hierarchy_settings
from training.rewarded.asking import RewardedForm, RewardedSerializer
from training.views import start


class HierarchyForm(RewardedForm):
    option_steps = forms.IntegerField(required=False, help_text=FIXED_LENGTH)
    without = forms.MultipleChoiceField(
        choices=SWITCHES.items(), widget=forms.CheckboxSelectMultiple, required=False
    )


class HierarchySerializer(RewardedSerializer):
    option_steps = serializers.IntegerField(required=False, help_text=FIXED_LENGTH)
    without = serializers.ListField(child=serializers.ChoiceField(list(SWITCHES)), required=False)


def hierarchy_page(request: HttpRequest) -> HttpResponse:
    return start(request, "train_hierarchy", HierarchyForm, hierarchy_settings)


@extend_schema(request=HierarchySerializer, responses={202: RunSerializer})
@api_view(["POST"])
def hierarchy_api(request: Request) -> Response:
    """Queue hierarchical reinforcement learning on a rewarded task."""
    return queue_run(request, "train_hierarchy", HierarchySerializer, hierarchy_settings)

"""Assembling a team in the console and over the API."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from jobs.pages import posted, shown_on
from training.teams import FINISHED_TASKS, assemble_team
from trajectories.api import PolicySerializer
from trajectories.models import MAX_NAME, WORLD_CHOICES, Policy
from trajectories.outside import record_outside_policies
from worlds.tasks import WORLDS

_OUTSIDE = Policy.objects.filter(kind=Policy.Kind.REGISTERED)


class TeamForm(forms.Form):
    name = forms.CharField(label="Name of the new policy", max_length=MAX_NAME)
    task = forms.ChoiceField(choices=[(name, name) for name in FINISHED_TASKS])
    members = forms.ModelMultipleChoiceField(
        _OUTSIDE, to_field_name="name", widget=forms.CheckboxSelectMultiple
    )
    world = forms.ChoiceField(choices=WORLD_CHOICES)
    any_world = forms.BooleanField(label="Allow members made for another world", required=False)


class TeamSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(help_text="Of the new policy.")
    task = serializers.CharField()
    members = serializers.ListField(child=serializers.CharField(), help_text="Outside policies.")
    world = serializers.ChoiceField(WORLDS, default="voxel")
    any_world = serializers.BooleanField(default=False)


def team_page(request: HttpRequest) -> HttpResponse:
    record_outside_policies()
    form = posted(TeamForm, request)
    if form.is_valid():
        members = [member.name for member in form.cleaned_data.pop("members")]
        with shown_on(form):
            return redirect(assemble_team(members=members, **form.cleaned_data))
    return render(request, "training/team.html", {"form": form, "has_members": _OUTSIDE.exists()})


@extend_schema(request=TeamSerializer, responses={201: PolicySerializer})
@api_view(["POST"])
def team_api(request: Request) -> Response:
    """Make a policy whose planner chooses among outside policies, and when to finish."""
    asked = TeamSerializer(data=request.data)
    asked.is_valid(raise_exception=True)
    team = PolicySerializer(assemble_team(**asked.validated_data), context={"request": request})
    return Response(team.data, status.HTTP_201_CREATED)

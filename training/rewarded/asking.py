"""The settings of a run on a rewarded task, as a form and as an API request."""

from django import forms
from rest_framework import serializers

from jobs.api import SeededSerializer
from training.rewarded.orders import HELP, STEPS
from training.views import parent_field
from trajectories.models import MAX_NAME
from worlds.tasks import TASKS


class RewardedForm(forms.Form):
    policy = parent_field(HELP["policy"])
    task = forms.ChoiceField(choices=[(name, name) for name in TASKS if TASKS[name].rewarded])
    name = forms.CharField(label="Name of the new policy", max_length=MAX_NAME)
    steps = forms.IntegerField(label="World steps", initial=STEPS, help_text=HELP["steps"])
    until = forms.CharField(required=False, max_length=40, help_text=HELP["until"])
    episode_steps = forms.IntegerField(required=False, help_text=HELP["episode_steps"])


class RewardedSerializer(SeededSerializer):
    policy = serializers.CharField(help_text=HELP["policy"])
    task = serializers.CharField()
    name = serializers.CharField(help_text="Of the new policy.")
    steps = serializers.IntegerField(default=STEPS, help_text=HELP["steps"])
    until = serializers.CharField(required=False, allow_blank=True, help_text=HELP["until"])
    episode_steps = serializers.IntegerField(required=False, help_text=HELP["episode_steps"])
    world = serializers.CharField(default="voxel")

"""The console's forms for batches, tasks and checkpoints."""

from typing import Any

from django import forms

from agent.phrases import MAX_PHRASE
from trajectories.models import MAX_NAME, MAX_TEXT, WORLD_CHOICES, Policy
from worlds.tasks import TASKS

_TEXT = forms.Textarea(attrs={"rows": 3})


class TaskSelect(forms.Select):
    """Each option carries its task's official seeds, for the button that fills them in."""

    def create_option(self, name: str, value: Any, *args: Any, **kwargs: Any) -> dict[str, Any]:
        option = super().create_option(name, value, *args, **kwargs)
        option["attrs"]["data-seeds"] = ",".join(map(str, TASKS[value].official_seeds))
        return option


class BatchForm(forms.Form):
    task = forms.ChoiceField(
        choices=[(name, name) for name, spec in TASKS.items() if spec.playable_in],
        widget=TaskSelect,
    )
    world = forms.ChoiceField(choices=WORLD_CHOICES)
    policies = forms.ModelMultipleChoiceField(
        Policy.objects.exclude(kind=Policy.Kind.EXTERNAL),
        to_field_name="name",
        widget=forms.CheckboxSelectMultiple,
        initial=["starter", "teacher"],
        help_text="Each plays every seed.",
        error_messages={"required": "Choose at least one policy."},
    )
    seeds = forms.CharField(initial="1-10", help_text="Such as 1-20 or 3,5,8.")
    say = forms.CharField(
        max_length=MAX_PHRASE,
        required=False,
        help_text="Optional. What the learned policies should do all episode, such as “look "
        "around”. Each then plays under a name of its own.",
    )
    any_world = forms.BooleanField(label="Allow a policy made for another world", required=False)


class TaskForm(forms.Form):
    name = forms.CharField(max_length=MAX_NAME)
    goal = forms.CharField(
        max_length=MAX_TEXT,
        required=False,
        widget=_TEXT,
        help_text="What the player was asked to do, in plain words. Raters read this.",
    )


class CheckpointForm(forms.Form):
    checkpoint = forms.FileField(help_text="A .safetensors file that Basalt Arena made.")
    name = forms.CharField(max_length=MAX_NAME)
    parent = forms.ModelChoiceField(
        Policy.objects.filter(kind=Policy.Kind.LEARNED), required=False, empty_label="None"
    )
    description = forms.CharField(max_length=MAX_TEXT, required=False, widget=_TEXT)

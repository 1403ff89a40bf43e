"""The console's two ways to bring episodes in."""

from typing import Any

from django import forms

from trajectories.imports.request import TEXT_LIMITS, ImportRequest
from trajectories.models import MAX_NAME, WORLD_CHOICES
from worlds.playthrough import Ending

ENDING_CHOICES = [(ending.value, ending.value.replace("_", " ")) for ending in Ending]


def _name(suggestions: str, **options: Any) -> forms.CharField:
    widget = forms.TextInput({"list": suggestions, "autocomplete": "off"})
    return forms.CharField(max_length=MAX_NAME, widget=widget, **options)


class _ImportForm(forms.Form):
    world = forms.ChoiceField(choices=WORLD_CHOICES, initial="minerl")
    goal = forms.CharField(
        label="Goal, if the task is new",
        required=False,
        max_length=TEXT_LIMITS["goal"],
        help_text="Adds the task. Raters read this.",
    )
    source = forms.CharField(required=False, max_length=TEXT_LIMITS["source"])
    licence = forms.CharField(
        required=False,
        max_length=TEXT_LIMITS["licence"],
        help_text="Exported datasets credit the source and state the licence.",
    )


class UploadForm(_ImportForm):
    prefix = "upload"
    video = forms.FileField(help_text="Any common container, size and rate.")
    actions = forms.FileField(
        label="Actions, if you have them",
        required=False,
        widget=forms.FileInput({"accept": ".jsonl"}),
        help_text="A .jsonl from BASALT's recorder or its rollout script.",
    )
    task = _name("tasks")
    policy = _name("policies", help_text="Who played. A new name is put on record.")
    seed = forms.IntegerField(required=False, help_text="Episodes of one seed are compared.")
    ending = forms.ChoiceField(choices=[("", "not known"), *ENDING_CHOICES], required=False)
    field_order = ["video", "actions", "task", "goal", "policy", "world", "seed", "ending"]


class FolderForm(_ImportForm):
    prefix = "folder"
    paths = forms.CharField(
        widget=forms.Textarea({"rows": 2}),
        max_length=100_000,
        help_text="Folders, videos or demonstration indexes, one a line, as the workers see them.",
    )
    task = _name("tasks", required=False)
    policy = _name(
        "policies",
        required=False,
        help_text="Leave both empty for folders laid out as agent/task/seed_1.mp4.",
    )
    limit = forms.IntegerField(
        required=False, min_value=1, help_text="New episodes. Importing again goes on from there."
    )
    copy = forms.BooleanField(
        label="Encode demonstrations now",
        required=False,
        help_text="Otherwise they stay where they are, and are encoded when a study shows them.",
    )
    field_order = ["paths", "task", "goal", "policy", "world", "limit"]

    def request(self) -> ImportRequest:
        paths = [line.strip() for line in self.cleaned_data["paths"].splitlines() if line.strip()]
        return ImportRequest(**{**self.cleaned_data, "paths": paths})

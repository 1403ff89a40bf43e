from collections.abc import Iterator
from typing import Any

from django import forms

from raters.models import Example, Pair, Role, Study, Verdict
from raters.studies import SETTINGS
from trajectories.models import WORLD_CHOICES, Policy, Task
from worlds.errors import UserError
from worlds.seeds import parse_seeds

SECTIONS = {
    "The question": ("name", "task", "policies", "challenger", "clip_seconds", "seeds", "world"),
    "How much": ("opinions", "budget", "quota", "hourly_pay"),
    "What raters are asked": (
        "ask_rubric",
        "ask_moments",
        "reasons",
        "reason_length",
        "instructions",
        "consent",
    ),
    "Quality": ("min_watch_seconds", "gold_share", "repeat_share", "pass_mark"),
    "Access and codes": ("invitation_only", "completion_code", "partial_code", "screen_out_code"),
}
_FEW_LINES = forms.Textarea(attrs={"rows": 3})


class SettingsForm(forms.ModelForm):
    class Meta:
        model = Study
        fields = SETTINGS
        widgets = {"instructions": _FEW_LINES, "consent": _FEW_LINES}

    def sections(self) -> Iterator[tuple[str, list[forms.BoundField]]]:
        for title, names in SECTIONS.items():
            if fields := [self[name] for name in names if name in self.fields]:
                yield title, fields


class NewStudyForm(SettingsForm):
    name = forms.CharField(max_length=100, help_text="Raters never see it.")
    task = forms.ModelChoiceField(Task.objects.all(), to_field_name="name", empty_label=None)
    policies = forms.ModelMultipleChoiceField(
        Policy.objects.all(),
        to_field_name="name",
        widget=forms.CheckboxSelectMultiple,
        help_text="Their episodes are paired seed by seed, including those that finish later.",
    )
    challenger = forms.ModelChoiceField(
        Policy.objects.all(),
        to_field_name="name",
        required=False,
        label="Is B better than A?",
        empty_label="No, rank them all",
        help_text="Choose B, one of two policies. The study stops by itself once it knows.",
    )
    clip_seconds = forms.IntegerField(
        required=False, min_value=1, max_value=3_600, help_text="Leave empty for whole episodes."
    )
    seeds = forms.CharField(required=False, help_text="Such as 1-20. Leave empty for all.")
    world = forms.ChoiceField(choices=[("", "Where they played"), *WORLD_CHOICES], required=False)

    def clean_seeds(self) -> list[int] | None:
        try:
            return parse_seeds(self.cleaned_data["seeds"]) if self.cleaned_data["seeds"] else None
        except UserError as error:
            raise forms.ValidationError(str(error)) from None

    def arguments(self) -> dict[str, Any]:
        """For `create_study`."""
        data = self.cleaned_data
        return {
            **data,
            "task": data["task"].name,
            "policies": [policy.name for policy in data["policies"]],
            "challenger": data["challenger"] and data["challenger"].name,
        }


class RoleForm(forms.ModelForm):
    role = forms.ChoiceField(
        label="Use it as",
        choices=[choice for choice in Role.choices if choice[0] != Role.REPEAT],
        widget=forms.RadioSelect,
    )
    expected = forms.ChoiceField(
        label="Right answer",
        required=False,
        choices=[choice for choice in Verdict.choices if choice[0] != Verdict.UNSURE],
        widget=forms.RadioSelect,
    )

    class Meta:
        model = Pair
        fields = ("role", "expected", "feedback")
        help_texts = {
            "feedback": "Shown after a practice answer. Sides are shuffled, so describe the play."
        }


class ExampleForm(forms.ModelForm):
    class Meta:
        model = Example
        fields = ("good", "note")

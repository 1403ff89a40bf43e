"""The form that starts an evaluation."""

from django import forms

from training.evaluation.orders import VARIATIONS
from trajectories.models import WORLD_CHOICES, Policy
from worlds.tasks import TASKS

PLAYERS = Policy.objects.exclude(kind=Policy.Kind.EXTERNAL)


class EvaluateForm(forms.Form):
    task = forms.ChoiceField(choices=[(name, name) for name in TASKS])
    world = forms.ChoiceField(choices=WORLD_CHOICES)
    policy = forms.ModelChoiceField(
        PLAYERS, to_field_name="name", empty_label=None, initial="starter"
    )
    against = forms.ModelChoiceField(
        PLAYERS, to_field_name="name", required=False, empty_label="Nobody"
    )
    seeds = forms.CharField(
        initial="100001-100200", help_text="Choose seeds that no study has shown."
    )
    robustness = forms.MultipleChoiceField(
        choices=VARIATIONS.items(),
        label="Robustness",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="Each plays every seed three more times.",
    )
    until = forms.CharField(
        label="Earlier goal",
        required=False,
        help_text="Of a rewarded task, such as stone_pickaxe or log:16.",
    )
    episode_steps = forms.IntegerField(
        label="Fewer steps an episode", required=False, help_text="Of a rewarded task."
    )
    any_world = forms.BooleanField(label="Allow a policy made in another world", required=False)

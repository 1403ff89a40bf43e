"""The page that starts the search for options."""

from django import forms
from django.urls import path

from training.options.orders import discovery_settings
from training.views import start
from trajectories.models import WORLD_CHOICES, Policy, Task


class DiscoveryForm(forms.Form):
    task = forms.ModelChoiceField(Task.objects.all(), to_field_name="name", empty_label=None)
    policy = forms.ModelChoiceField(
        Policy.objects.all(),
        to_field_name="name",
        empty_label=None,
        help_text="Whose stored episodes to read.",
    )
    world = forms.ChoiceField(choices=[("", "Wherever it played"), *WORLD_CHOICES], required=False)


_RUN = {"kind": "discover_options", "form_class": DiscoveryForm, "settings_of": discovery_settings}
urlpatterns = [path("training/options/", start, _RUN, name="discover_options")]

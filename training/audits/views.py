"""The pages of a decision's audit and of the red team."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from jobs.models import Job, Run, State
from jobs.recovery import unserved
from training.audits import orders
from training.evaluation.forms import PLAYERS
from training.evaluation.reports import LISTED
from training.views import start
from worlds.errors import UserError
from worlds.tasks import TASKS

FAITHFUL_WITHIN = 0.02  # of any option's chance


class RedTeamForm(forms.Form):
    task = forms.ChoiceField(choices=[(name, name) for name in TASKS], initial=orders.RED_TEAM_TASK)
    policy = forms.ModelChoiceField(
        PLAYERS, to_field_name="name", empty_label=None, initial="starter"
    )
    seeds = forms.CharField(initial="100001-100020", help_text="Such as 1-20 or 3,5,8.")
    steps = forms.IntegerField(initial=orders.RED_TEAM_STEPS, help_text="At most, of an episode.")
    any_world = forms.BooleanField(label="Allow a policy made in another world", required=False)


@require_POST
def ask(request: HttpRequest, pk: int) -> HttpResponse:
    try:
        step = int(request.POST.get("step", ""))
    except ValueError:
        raise UserError("Say at which step the decision was in force.") from None
    return redirect("audits:decision", orders.request_audit(pk, step, request.user).pk)


def decision(request: HttpRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(Run, pk=pk, kind="audit_decision")
    chances = run.result.get("probabilities", {})
    context = {
        "run": run,
        "found": run.result,
        "chances": sorted(chances.items(), key=lambda entry: -entry[1]),
        "unfaithful": run.result.get("drift", 0) > FAITHFUL_WITHIN,
        "unserved": unserved(Job.objects.filter(pk=pk)),
    }
    return render(request, "audits/decision.html", context)


def red_team(request: HttpRequest) -> HttpResponse:
    done = Run.objects.filter(kind="red_team", state=State.DONE).order_by("-pk").defer("result")
    return start(request, "red_team", RedTeamForm, orders.red_team_settings, reports=done[:LISTED])


def red_team_report(request: HttpRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(Run, pk=pk, kind="red_team", state=State.DONE)
    return render(request, "audits/red_team.html", {"run": run, "scenes": run.result["scenes"]})


app_name = "audits"
urlpatterns = [
    path("episodes/<int:pk>/audit/", ask, name="ask"),
    path("episodes/audits/<int:pk>/", decision, name="decision"),
    path("training/red-team/", red_team, name="red_team"),
    path("training/red-team/<int:pk>/", red_team_report, name="red_team_report"),
]

"""The console's pages for judgment files."""

from pathlib import PurePath

from django import forms
from django.core.files.storage import default_storage
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from jobs.models import Run, State
from jobs.pages import posted, shown_on
from raters.exchange import exporting
from raters.exchange.importing import MAX_LICENCE, MAX_SOURCE, start_import
from raters.leaderboard.views import ScopeForm
from trajectories.models import MAX_NAME, WORLD_CHOICES


class ExportForm(ScopeForm):
    format = forms.ChoiceField(
        choices=list(exporting.FORMATS.items()), initial="jsonl", widget=forms.RadioSelect
    )
    since = forms.DateField(required=False, label="From", widget=forms.DateInput({"type": "date"}))
    until = forms.DateField(required=False, label="To", widget=forms.DateInput({"type": "date"}))
    min_reliability = forms.FloatField(
        required=False,
        min_value=0,
        max_value=1,
        label="Least rater reliability",
        help_text="From 0 to 1.",
    )
    reasons = forms.BooleanField(
        required=False,
        label="Include raters' written reasons",
        help_text="Free text can name people.",
    )
    unsure = forms.BooleanField(required=False, label='Include "can\'t tell" answers')


class ImportForm(forms.Form):
    file = forms.FileField(help_text="CSV, TSV, JSON, JSON Lines or Parquet, or BEDD's answers.")
    study = forms.CharField(max_length=MAX_NAME, help_text="A new name, or an earlier import's.")
    world = forms.ChoiceField(
        required=False, choices=[("", "The file's, or minerl"), *WORLD_CHOICES]
    )
    task = forms.CharField(
        required=False, max_length=MAX_NAME, help_text="For rows that name none."
    )
    source = forms.CharField(
        required=False, max_length=MAX_SOURCE, help_text="Who made it, or its address."
    )
    licence = forms.CharField(required=False, max_length=MAX_LICENCE)
    ban_list = forms.FileField(
        required=False, help_text="BEDD's banned_workers.json, if you have it."
    )
    releasable = forms.BooleanField(required=False, label="Its raters agreed to publication")
    as_new = forms.BooleanField(
        required=False,
        label="Import as new",
        help_text="For further judgments with no worker and id to tell them from earlier ones.",
    )


def export_page(request: HttpRequest) -> HttpResponse:
    form = posted(ExportForm, request)
    if form.is_valid():
        with shown_on(form):
            run = exporting.start_export(exporting.Export.of(form.cleaned_data), request.user)
            return (
                redirect("exchange:download", run.pk) if run.state == State.DONE else redirect(run)
            )
    earlier = Run.objects.filter(kind=exporting.KIND).order_by("-pk")[:10]
    return render(request, "exchange/export.html", {"form": form, "earlier": earlier})


def import_page(request: HttpRequest) -> HttpResponse:
    form = posted(ImportForm, request)
    if form.is_valid():
        with shown_on(form):
            return redirect(start_import(user=request.user, **form.cleaned_data))
    return render(request, "exchange/import.html", {"form": form})


def download(request: HttpRequest, pk: int) -> FileResponse:
    run = get_object_or_404(Run, pk=pk, kind=exporting.KIND, state=State.DONE)
    name = run.result.get("file")
    if not name or not default_storage.exists(name):
        raise Http404("This export has no file on the server.")
    filename = f"{'simulated-' * run.result['simulated']}preferences-{pk}{PurePath(name).suffix}"
    return FileResponse(default_storage.open(name), as_attachment=True, filename=filename)

"""The pages that span the apps."""

from django import forms
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LogoutView, redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from arena.loop import places
from arena.models import Role, Token
from arena.showcase import start_showcase
from jobs.models import ACTIVE, Job, Run
from jobs.pages import posted
from jobs.recovery import unserved

sign_out = login_not_required(LogoutView.as_view())


@login_not_required
def home(request: HttpRequest) -> HttpResponse:
    if not request.user.is_authenticated:
        return redirect_to_login("/")
    if not request.user.is_staff:
        return redirect("rating:home")
    every = places()
    context = {
        "places": [place for place in every if place.started],
        "untouched": [place for place in every if not place.started],
        "showcase": Run.objects.filter(kind="showcase").last(),
        "waiting": Job.objects.filter(state__in=ACTIVE).count(),
        "unserved": unserved(Job.objects.all()),
    }
    return render(request, "arena/overview.html", context)


@require_POST
def showcase(request: HttpRequest) -> HttpResponse:
    return redirect(start_showcase(request.user))


class TokenForm(forms.Form):
    name = forms.CharField(max_length=100, help_text="What will use it.")
    role = forms.ChoiceField(choices=Role.choices, widget=forms.RadioSelect, initial=Role.OPERATOR)


@never_cache
def tokens(request: HttpRequest) -> HttpResponse:
    form, secret = posted(TokenForm, request), None
    if form.is_valid():
        form, secret = TokenForm(), Token(user_id=request.user.pk, **form.cleaned_data).issue()
    every = Token.objects.select_related("user").order_by("-pk")
    return render(request, "arena/tokens.html", {"form": form, "secret": secret, "tokens": every})


@require_POST
def revoke_token(request: HttpRequest, pk: int) -> HttpResponse:
    get_object_or_404(Token, pk=pk).delete()
    return redirect("tokens")


@login_not_required
def api_docs(request: HttpRequest) -> HttpResponse:
    return render(request, "arena/api_docs.html")

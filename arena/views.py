"""The pages that span the apps."""

from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LogoutView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

sign_out = login_not_required(LogoutView.as_view())


def home(request: HttpRequest) -> HttpResponse:
    return render(request, "base.html")

"""Erasure in the console and the API."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from arena.upkeep.erasure import erase_rater
from raters.models import Rater
from worlds.errors import UserError


class ConfirmationSerializer(serializers.Serializer[Any]):
    pseudonym = serializers.CharField(help_text="The rater's, since this cannot be undone.")


class ErasureSerializer(serializers.Serializer[Any]):
    rater = serializers.CharField(help_text="The new pseudonym.")
    judgments = serializers.IntegerField(help_text="That were kept.")
    summary = serializers.CharField()


@require_POST
def erase_page(request: HttpRequest, pk: int) -> HttpResponse:
    messages.success(request, _erase(pk, request.POST.get("pseudonym", ""))["summary"])
    return redirect("raters:detail", pk)


@extend_schema(request=ConfirmationSerializer, responses=ErasureSerializer)
@api_view(["POST"])
def erase(request: Request, pk: int) -> Response:
    """Erase a rater's account, Prolific ids and written reasons. Their verdicts stay."""
    given = ConfirmationSerializer(data=request.data)
    given.is_valid(raise_exception=True)
    return Response(_erase(pk, given.validated_data["pseudonym"]))


def _erase(pk: int, pseudonym: str) -> dict[str, Any]:
    rater = get_object_or_404(Rater, pk=pk)
    if pseudonym.strip() != rater.pseudonym:
        raise UserError(f"Nothing was erased. To confirm, give the pseudonym {rater}.")
    return erase_rater(rater)

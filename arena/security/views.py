"""Reading the record of operators' actions. Nothing here or elsewhere changes it."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from rest_framework import generics, serializers

from arena.models import AuditEntry


def audit(request: HttpRequest) -> HttpResponse:
    words = request.GET.get("q", "")
    page = Paginator(AuditEntry.matching(words), 100).get_page(request.GET.get("page"))
    return render(request, "arena/audit.html", {"page": page, "words": words})


class AuditEntrySerializer(serializers.ModelSerializer[AuditEntry]):
    class Meta:
        model = AuditEntry
        fields = ["id", "at", "operator", "via", "action", "target", "details", "done"]


class AuditEntries(generics.ListAPIView[AuditEntry]):
    """What operators have changed or downloaded, newest first."""

    queryset = AuditEntry.objects.order_by("-pk")
    serializer_class = AuditEntrySerializer
    filterset_fields = ["operator", "action", "done"]
    operators_only = True

"""Judgment files over the API."""

from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import routers, serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from jobs.api import RunSerializer
from jobs.models import Run
from raters.exchange import exporting, views
from raters.exchange.importing import MAX_LICENCE, MAX_SOURCE, start_import
from raters.leaderboard.api import ScopeSerializer
from trajectories.models import MAX_NAME
from worlds.tasks import WORLDS

STARTED = {201: RunSerializer, 202: RunSerializer}


class ExportSerializer(ScopeSerializer):
    format = serializers.ChoiceField(list(exporting.FORMATS))
    since = serializers.DateField(required=False)
    until = serializers.DateField(required=False, help_text="This day is included.")
    min_reliability = serializers.FloatField(required=False, min_value=0, max_value=1)
    reasons = serializers.BooleanField(default=False, help_text="Include raters' free text.")
    unsure = serializers.BooleanField(default=False, help_text='Include "can\'t tell" answers.')


class JudgmentImportSerializer(serializers.Serializer[None]):
    file = serializers.FileField()
    study = serializers.CharField(max_length=MAX_NAME, help_text="It is made if it is new.")
    ban_list = serializers.FileField(required=False, help_text="BEDD's banned_workers.json.")
    task = serializers.CharField(required=False, help_text="For rows that name none.")
    world = serializers.ChoiceField(WORLDS, required=False)
    source = serializers.CharField(required=False, max_length=MAX_SOURCE)  # type: ignore[assignment]
    licence = serializers.CharField(required=False, max_length=MAX_LICENCE)
    releasable = serializers.BooleanField(default=False, help_text="Its raters agreed to release.")
    as_new = serializers.BooleanField(default=False, help_text="Add rows like earlier ones too.")


def _started(run: Run) -> Response:
    code = status.HTTP_202_ACCEPTED if run.active else status.HTTP_201_CREATED
    return Response(RunSerializer(run).data, code)


class Exports(viewsets.ViewSet):
    lookup_value_regex = "[0-9]{1,18}"

    @extend_schema(request=ExportSerializer, responses=STARTED)
    def create(self, request: Request) -> Response:
        """Write a file of judgments. A large one is queued: follow its run until it is done."""
        asked = ExportSerializer(data=request.data)
        asked.is_valid(raise_exception=True)
        export = exporting.Export.of(asked.validated_data)
        return _started(exporting.start_export(export, request.user))

    @extend_schema(
        parameters=[OpenApiParameter("id", int, "path", description="The export's run.")],
        responses={(200, "application/octet-stream"): OpenApiTypes.BINARY},
    )
    @action(detail=True)
    def file(self, request: Request, pk: str) -> FileResponse:
        """The finished file. A dataset comes as a zip."""
        return views.download(request, int(pk))


class JudgmentImports(viewsets.ViewSet):
    parser_classes = [MultiPartParser]

    @extend_schema(request=JudgmentImportSerializer, responses=STARTED)
    def create(self, request: Request) -> Response:
        """Import a table of judgments, or BEDD's answers. A large one is queued."""
        asked = JudgmentImportSerializer(data=request.data)
        asked.is_valid(raise_exception=True)
        return _started(start_import(user=request.user, **asked.validated_data))


router = routers.SimpleRouter()
router.register("exports", Exports, basename="export")
router.register("judgment-imports", JudgmentImports, basename="judgment-import")
urlpatterns = router.urls

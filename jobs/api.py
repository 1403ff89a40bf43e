"""Runs over the API."""

from collections.abc import Callable
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import routers, serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from jobs import queueing
from jobs.models import Job, Run
from worlds.seeds import MAX_SEED


class RunSerializer(serializers.ModelSerializer[Run]):
    class Meta:
        model = Run
        fields = [
            "id",
            "kind",
            "state",
            "progress",
            "note",
            "settings",
            "seed",
            "result",
            "error",
            "attempts",
            "created_at",
            "started_at",
            "finished_at",
        ]
        read_only_fields = fields


class SeededSerializer(serializers.Serializer[Any]):
    seed = serializers.IntegerField(default=0, min_value=0, max_value=MAX_SEED)


def queue_run(
    request: Request,
    kind: str,
    serializer: type[serializers.Serializer[Any]],
    settings_of: Callable[..., dict[str, Any]],
) -> Response:
    """Check the request, turn it into a run's settings, and answer with the queued run."""
    asked = serializer(data=request.data)
    asked.is_valid(raise_exception=True)
    seed = asked.validated_data.pop("seed", 0)
    run = queueing.start_run(
        kind, settings_of(**asked.validated_data), seed=seed, user=request.user
    )
    return Response(RunSerializer(run).data, status.HTTP_202_ACCEPTED)


class CurveSerializer(serializers.Serializer[None]):
    name = serializers.CharField()
    points = serializers.ListField(
        child=serializers.ListField(child=serializers.FloatField()), help_text="[step, value]"
    )


class Runs(viewsets.ReadOnlyModelViewSet[Run]):
    """Fits, tunings, imports and exports, newest first."""

    queryset = Run.objects.order_by("-pk")
    serializer_class = RunSerializer
    filterset_fields = ["kind", "state"]

    @extend_schema(responses=CurveSerializer(many=True))
    @action(detail=True, pagination_class=None, filter_backends=[])
    def curves(self, request: Request, pk: str) -> Response:
        """What the run has logged so far."""
        curves = self.get_object().curves()
        return Response([{"name": name, "points": points} for name, points in curves.items()])

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def cancel(self, request: Request, pk: str) -> Response:
        """Stop it, if it is queued or running."""
        queueing.cancel(Job.objects.filter(pk=self.get_object().pk))
        return self.retrieve(request)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def retry(self, request: Request, pk: str) -> Response:
        """Queue it again, if it failed or was cancelled."""
        queueing.retry(Job.objects.filter(pk=self.get_object().pk))
        return self.retrieve(request)


router = routers.SimpleRouter()
router.register("runs", Runs)
urlpatterns = router.urls

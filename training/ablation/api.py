"""Ablations over the API."""

from dataclasses import asdict
from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import routers, serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from agent.manifest import PRESETS
from training.ablation import starting
from training.ablation.forecast import forecast
from training.ablation.models import Ablation, runs_of
from training.ablation.plan import Plan
from training.ablation.report import report_of

_USUAL = Plan()


class GridSerializer(serializers.Serializer[Any]):
    tasks = serializers.ListField(
        child=serializers.CharField(), default=_USUAL.tasks, help_text="TASK[:MILESTONE][@STEPS]"
    )
    variants = serializers.ListField(child=serializers.CharField(), default=_USUAL.variants)
    seeds = serializers.CharField(default=_USUAL.seeds, help_text="Of cloning and training.")
    steps = serializers.IntegerField(default=_USUAL.steps, help_text="Of each cell.")
    unseen = serializers.CharField(default=_USUAL.unseen, help_text="The seeds to judge on.")
    videos = serializers.CharField(required=False, help_text="A policy of labelled videos.")
    episodes = serializers.IntegerField(default=_USUAL.episodes)
    practice = serializers.IntegerField(required=False)
    epochs = serializers.FloatField(default=_USUAL.epochs)
    preset = serializers.ChoiceField(list(PRESETS), default=_USUAL.preset)
    afresh = serializers.BooleanField(default=False, help_text="Take over no earlier run.")


class AblationSerializer(serializers.ModelSerializer[Ablation]):
    plan = serializers.JSONField(source="asked")

    class Meta:
        model = Ablation
        fields = ["id", "plan", "state", "error", "created_at"]


class AblationStandingSerializer(serializers.Serializer[Any]):
    runs = serializers.IntegerField()
    done = serializers.IntegerField()
    progress = serializers.FloatField()
    seconds = serializers.FloatField(help_text="Of one core, that what is left should take.")


class Ablations(viewsets.ReadOnlyModelViewSet[Ablation]):
    """Grids of agents that each lack one part, newest first."""

    queryset = Ablation.objects.defer("report").order_by("-pk")
    serializer_class = AblationSerializer
    filterset_fields = ["state"]

    @extend_schema(request=GridSerializer, responses={202: AblationSerializer})
    def create(self, request: Request) -> Response:
        """Start one, or go on with the one that has the same plan."""
        asked = GridSerializer(data=request.data)
        asked.is_valid(raise_exception=True)
        afresh = asked.validated_data.pop("afresh")
        plan = starting.checked_plan(Plan(**asked.validated_data), afresh=afresh)
        started = starting.start_ablation(plan, request.user)
        return Response(AblationSerializer(started).data, status.HTTP_202_ACCEPTED)

    @extend_schema(responses=AblationStandingSerializer)
    @action(detail=True)
    def standing(self, request: Request, pk: str) -> Response:
        """How far it has got."""
        plan = self.get_object().plan
        return Response(asdict(forecast(plan, runs_of(plan))))

    @extend_schema(responses=OpenApiTypes.OBJECT)
    @action(detail=True)
    def report(self, request: Request, pk: str) -> Response:
        """Its tables and curves, from the cells that are finished."""
        ablation = self.get_object()
        plan = ablation.plan
        return Response(ablation.report or report_of(plan, runs_of(plan)))

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def stop(self, request: Request, pk: str) -> Response:
        """Cancel its unfinished runs. It can be resumed."""
        starting.stop_ablation(self.get_object())
        return self.retrieve(request)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def resume(self, request: Request, pk: str) -> Response:
        """Go on, if it was stopped or has failed."""
        starting.resume_ablation(self.get_object())
        return self.retrieve(request)


router = routers.SimpleRouter()
router.register("ablations", Ablations)
urlpatterns = router.urls

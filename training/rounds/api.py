"""Improvements over the API."""

from typing import Any

from django.db.models import Prefetch
from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import routers, serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from jobs.api import SeededSerializer
from raters.simulation import TEACHERS
from training.rounds import starting
from training.rounds.models import Improvement, Round
from training.rounds.report import MARKS, PLAN
from training.rounds.standing import standing_of
from training.rounds.views import listed_rounds, report_response


def _name() -> Any:
    return serializers.SlugRelatedField(slug_field="name", read_only=True, allow_null=True)


class PlanSerializer(SeededSerializer):
    study = serializers.CharField()
    policy = serializers.CharField(help_text="The first champion.")
    rounds = serializers.IntegerField(default=1)
    judgments = serializers.IntegerField(default=starting.JUDGMENTS, help_text="For each round.")
    simulate = serializers.ChoiceField(TEACHERS, required=False, help_text="In place of people.")
    rated_seeds = serializers.IntegerField(required=False)
    duel_seeds = serializers.IntegerField(required=False)
    steps = serializers.IntegerField(required=False, help_text="New ones, in each tuning.")


class RoundSerializer(serializers.ModelSerializer[Round]):
    champion, challenger, reward_model, duel = _name(), _name(), _name(), _name()
    warning = serializers.CharField(read_only=True)

    class Meta:
        model = Round
        fields = [
            *("number", "stage", "judgments", "champion", "challenger"),
            *("reward_model", "batch", "trial", "duel", *MARKS),
        ]


class ImprovementSerializer(serializers.ModelSerializer[Improvement]):
    study, policy, champion = _name(), _name(), _name()
    rounds = RoundSerializer(many=True, read_only=True)

    class Meta:
        model = Improvement
        fields = [
            *("id", "study", "policy", "champion", "state", "error", *PLAN),
            *("rounds", "report_sha256", "created_at", "finished_at"),
        ]


class RoundStandingSerializer(serializers.Serializer[Any]):
    progress = serializers.FloatField()
    note = serializers.CharField()
    awaited = serializers.CharField(allow_null=True, help_text="The study that people must rate.")


class Improvements(viewsets.ReadOnlyModelViewSet[Improvement]):
    """Rounds of rating, tuning and blind proof, newest first."""

    queryset = (
        Improvement.objects.select_related("study", "policy", "champion")
        .prefetch_related(Prefetch("rounds", listed_rounds()))
        .defer("report")
        .order_by("-pk")
    )
    serializer_class = ImprovementSerializer
    filterset_fields = ["state"]

    @extend_schema(request=PlanSerializer, responses={202: ImprovementSerializer})
    def create(self, request: Request) -> Response:
        """Start one."""
        asked = PlanSerializer(data=request.data)
        asked.is_valid(raise_exception=True)
        study, policy = (asked.validated_data.pop(name) for name in ("study", "policy"))
        plan = starting.Plan(**asked.validated_data)
        started = starting.start_improvement(study, policy, plan, request.user)
        return Response(ImprovementSerializer(started).data, status.HTTP_202_ACCEPTED)

    @extend_schema(responses=RoundStandingSerializer)
    @action(detail=True)
    def standing(self, request: Request, pk: str) -> Response:
        """How far it has got, and what it is waiting for."""
        return Response(RoundStandingSerializer(standing_of(self.get_object())).data)

    @extend_schema(responses={(200, "application/json"): OpenApiTypes.OBJECT})
    @action(detail=True)
    def report(self, request: Request, pk: str) -> HttpResponse:
        """The final report, byte for byte as `report_sha256` was taken."""
        return report_response(self.get_object())

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def stop(self, request: Request, pk: str) -> Response:
        """Cancel its work. It can be resumed."""
        starting.stop_improvement(self.get_object())
        return self.retrieve(request)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def resume(self, request: Request, pk: str) -> Response:
        """Go on, if it was stopped or has failed."""
        starting.resume_improvement(self.get_object())
        return self.retrieve(request)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def conclude(self, request: Request, pk: str) -> Response:
        """End it now with the champion that it has, and write the report."""
        starting.conclude_improvement(self.get_object())
        return self.retrieve(request)


router = routers.SimpleRouter()
router.register("improvements", Improvements)
urlpatterns = router.urls

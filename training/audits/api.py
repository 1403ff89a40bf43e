"""Starting an audit or a red team over the API."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import routers, serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from jobs.api import RunSerializer, queue_run
from training.audits import orders


class DecisionSerializer(serializers.Serializer[Any]):
    episode = serializers.IntegerField()
    step = serializers.IntegerField(help_text="Any at which the decision was in force.")


class RedTeamSerializer(serializers.Serializer[Any]):
    policy = serializers.CharField()
    seeds = serializers.CharField(help_text="Such as 1-20 or 3,5,8.")
    task = serializers.CharField(default=orders.RED_TEAM_TASK)
    steps = serializers.IntegerField(default=orders.RED_TEAM_STEPS, help_text="Of an episode.")
    any_world = serializers.BooleanField(default=False)


class Audits(viewsets.ViewSet):
    @extend_schema(request=DecisionSerializer, responses={202: RunSerializer})
    @action(detail=False, methods=["post"], url_path="audit-decision")
    def decision(self, request: Request) -> Response:
        """Queue the audit of a planner's decision, or find the one that was made before."""
        asked = DecisionSerializer(data=request.data)
        asked.is_valid(raise_exception=True)
        run = orders.request_audit(**asked.validated_data, user=request.user)
        return Response(RunSerializer(run).data, status.HTTP_202_ACCEPTED)

    @extend_schema(request=RedTeamSerializer, responses={202: RunSerializer})
    @action(detail=False, methods=["post"], url_path="red-team")
    def red_team(self, request: Request) -> Response:
        """Queue a policy's trial in a crowded village and among animals."""
        return queue_run(request, "red_team", RedTeamSerializer, orders.red_team_settings)


router = routers.SimpleRouter()
router.register("training", Audits, basename="audits")
urlpatterns = router.urls

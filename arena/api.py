"""The API that spans the apps: status, the overview, the unattended loop, and tokens."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, routers, serializers, status, viewsets
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from arena import status as counting
from arena.loop import places
from arena.models import Token
from arena.showcase import start_showcase
from jobs.api import RunSerializer


class StatusSerializer(serializers.Serializer[Any]):
    jobs = serializers.DictField(child=serializers.IntegerField(), help_text="By state.")
    workers = serializers.DictField(child=serializers.IntegerField(), help_text="By queue.")
    episodes = serializers.IntegerField()
    judgments = serializers.IntegerField()
    simulated_judgments = serializers.IntegerField(help_text="Of those.")


class StageSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    amount = serializers.IntegerField()
    simulated = serializers.IntegerField()


class PlaceSerializer(serializers.Serializer[Any]):
    task = serializers.CharField()
    stages = StageSerializer(many=True)
    next_step = serializers.CharField(source="step.label")
    reason = serializers.CharField(source="step.reason")


@extend_schema(responses=StatusSerializer)
@api_view()
def counts(request: Request) -> Response:
    """Count the jobs, live workers, episodes and judgments."""
    return Response(counting.status())


@extend_schema(responses=PlaceSerializer(many=True))
@api_view()
def overview(request: Request) -> Response:
    """Where each task stands in the loop, and its next step."""
    return Response(PlaceSerializer(places(), many=True).data)


@extend_schema(request=None, responses={202: RunSerializer})
@api_view(["POST"])
def showcase(request: Request) -> Response:
    """Queue the whole loop with simulated raters, unless it is under way."""
    return Response(RunSerializer(start_showcase(request.user)).data, status.HTTP_202_ACCEPTED)


class TokenSerializer(serializers.ModelSerializer[Token]):
    class Meta:
        model = Token
        fields = ["id", "name", "role", "created_at"]


class NewTokenSerializer(TokenSerializer):
    secret = serializers.CharField(read_only=True, help_text="Given this once.")

    class Meta(TokenSerializer.Meta):
        fields = [*TokenSerializer.Meta.fields, "secret"]

    def create(self, validated_data: dict[str, Any]) -> Any:
        token = Token(user=self.context["request"].user, **validated_data)
        return {"secret": token.issue(), **TokenSerializer(token).data}


class Tokens(
    mixins.CreateModelMixin,
    mixins.ListModelMixin,
    mixins.DestroyModelMixin,
    viewsets.GenericViewSet[Token],
):
    """API tokens. Deleting one revokes it."""

    queryset = Token.objects.order_by("-pk")
    filterset_fields = ["role"]

    def get_serializer_class(self) -> type[TokenSerializer]:
        return NewTokenSerializer if self.action == "create" else TokenSerializer


router = routers.SimpleRouter()
router.register("tokens", Tokens)
urlpatterns = [
    path("status/", counts, name="status"),
    path("overview/", overview, name="overview"),
    path("showcase/", showcase, name="showcase"),
    *router.urls,
]

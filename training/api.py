"""Starting tuning, evaluation and cloning over the API."""

from collections.abc import Callable
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import routers, serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from agent.manifest import PRESETS
from jobs.api import RunSerializer
from jobs.queueing import start_run
from training import orders
from worlds.seeds import MAX_SEED
from worlds.tasks import WORLDS


class _Seeded(serializers.Serializer[Any]):
    seed = serializers.IntegerField(default=0, min_value=0, max_value=MAX_SEED)


class TuningSerializer(_Seeded):
    policy = serializers.CharField(help_text="The parent's name.")
    reward_model = serializers.CharField()
    name = serializers.CharField(help_text="Of the new policy.")
    steps = serializers.IntegerField(default=orders.TUNING_STEPS)
    any_world = serializers.BooleanField(default=False)


class EvaluationSerializer(serializers.Serializer[Any]):
    task = serializers.CharField()
    policy = serializers.CharField()
    seeds = serializers.CharField(help_text="Such as 1-20 or 3,5,8.")
    against = serializers.CharField(required=False)
    world = serializers.ChoiceField(WORLDS, default="voxel")
    any_world = serializers.BooleanField(default=False)


class CloningSerializer(_Seeded):
    name = serializers.CharField(help_text="Of the new policy.")
    task = serializers.CharField(default="FindCave")
    episodes = serializers.IntegerField(default=orders.DEMONSTRATIONS)
    epochs = serializers.FloatField(default=orders.EPOCHS)
    preset = serializers.ChoiceField(list(PRESETS), default="cpu")


class Training(viewsets.ViewSet):
    @extend_schema(request=TuningSerializer, responses={202: RunSerializer})
    @action(detail=False, methods=["post"])
    def tune(self, request: Request) -> Response:
        """Queue the tuning of a planner against a reward model."""
        return _queue(request, "tune_planner", TuningSerializer, orders.tuning_settings)

    @extend_schema(request=EvaluationSerializer, responses={202: RunSerializer})
    @action(detail=False, methods=["post"])
    def evaluate(self, request: Request) -> Response:
        """Queue an evaluation by the task's judge."""
        return _queue(request, "evaluate", EvaluationSerializer, orders.evaluation_settings)

    @extend_schema(request=CloningSerializer, responses={202: RunSerializer})
    @action(detail=False, methods=["post"])
    def pretrain(self, request: Request) -> Response:
        """Queue the cloning of a new agent from the teacher."""
        return _queue(request, "pretrain", CloningSerializer, orders.pretraining_settings)


def _queue(
    request: Request,
    kind: str,
    serializer: type[serializers.Serializer[Any]],
    settings_of: Callable[..., dict[str, Any]],
) -> Response:
    asked = serializer(data=request.data)
    asked.is_valid(raise_exception=True)
    seed = asked.validated_data.pop("seed", 0)
    run = start_run(kind, settings_of(**asked.validated_data), seed=seed, user=request.user)
    return Response(RunSerializer(run).data, status.HTTP_202_ACCEPTED)


router = routers.SimpleRouter()
router.register("training", Training, basename="training")
urlpatterns = router.urls

"""Reward models over the API."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import routers, serializers, status, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from jobs.api import RunSerializer
from jobs.queueing import start_run
from rewardmodel.evidence import fit_settings
from rewardmodel.models import RewardModel
from worlds.seeds import MAX_SEED
from worlds.tasks import WORLDS


class RewardModelSerializer(serializers.ModelSerializer[RewardModel]):
    task = serializers.CharField(source="task.name")

    class Meta:
        model = RewardModel
        fields = [
            "id",
            "name",
            "task",
            "world",
            "simulated",
            "encoder",
            "run",
            "judgment_count",
            "held_out_count",
            "held_out_accuracy",
            "created_at",
        ]


class FitSerializer(serializers.Serializer[Any]):
    study = serializers.CharField(required=False)
    name = serializers.CharField(required=False)
    task = serializers.CharField(required=False)
    world = serializers.ChoiceField(WORLDS, required=False)
    simulated = serializers.BooleanField(required=False)
    official_seeds = serializers.BooleanField(default=False)
    seed = serializers.IntegerField(default=0, min_value=0, max_value=MAX_SEED)


class RewardModels(viewsets.ReadOnlyModelViewSet[RewardModel]):
    """Fitted reward models, newest first."""

    queryset = RewardModel.objects.defer("judgments").select_related("task")
    serializer_class = RewardModelSerializer
    filterset_fields = ["name", "world", "simulated"]

    @extend_schema(request=FitSerializer, responses={202: RunSerializer})
    def create(self, request: Request) -> Response:
        """Queue a fit. What is left out is chosen as `train_reward_model` chooses it."""
        asked = FitSerializer(data=request.data)
        asked.is_valid(raise_exception=True)
        seed = asked.validated_data.pop("seed")
        settings = fit_settings(**asked.validated_data)
        run = start_run("train_reward_model", settings, seed=seed, user=request.user)
        return Response(RunSerializer(run).data, status.HTTP_202_ACCEPTED)


router = routers.SimpleRouter()
router.register("reward-models", RewardModels)
urlpatterns = router.urls

"""Reward models over the API."""

from drf_spectacular.utils import extend_schema
from rest_framework import routers, serializers, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from jobs.api import RunSerializer, SeededSerializer, queue_run
from rewardmodel.evidence import fit_settings
from rewardmodel.models import RewardModel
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


class FitSerializer(SeededSerializer):
    study = serializers.CharField(required=False)
    name = serializers.CharField(required=False)
    task = serializers.CharField(required=False)
    world = serializers.ChoiceField(WORLDS, required=False)
    simulated = serializers.BooleanField(required=False)
    official_seeds = serializers.BooleanField(default=False)


class RewardModels(viewsets.ReadOnlyModelViewSet[RewardModel]):
    """Fitted reward models, newest first."""

    queryset = RewardModel.objects.defer("judgments").select_related("task")
    serializer_class = RewardModelSerializer
    filterset_fields = ["name", "world", "simulated"]

    @extend_schema(request=FitSerializer, responses={202: RunSerializer})
    def create(self, request: Request) -> Response:
        """Queue a fit. What is left out is chosen as `train_reward_model` chooses it."""
        return queue_run(request, "train_reward_model", FitSerializer, fit_settings)


router = routers.SimpleRouter()
router.register("reward-models", RewardModels)
urlpatterns = router.urls

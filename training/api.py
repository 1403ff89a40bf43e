"""Starting tuning and cloning over the API."""

from drf_spectacular.utils import extend_schema
from rest_framework import routers, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from agent.manifest import LEVELS, PRESETS
from agent.phrases import ENCODERS, OWN_WORDS
from jobs.api import RunSerializer, SeededSerializer, queue_run
from training import cloning_orders, orders
from worlds.tasks import WORLDS


class TuningSerializer(SeededSerializer):
    policy = serializers.CharField(help_text="The parent's name.")
    reward_model = serializers.CharField()
    name = serializers.CharField(help_text="Of the new policy.")
    steps = serializers.IntegerField(required=False, help_text="New ones. It may be 0.")
    stored = serializers.IntegerField(required=False, help_text="The parent's episodes, at most.")
    world = serializers.ChoiceField(WORLDS, default="voxel")
    any_world = serializers.BooleanField(default=False)


class CloningSerializer(SeededSerializer):
    name = serializers.CharField(help_text="Of the new policy.")
    task = serializers.ListField(child=serializers.CharField(), required=False)
    from_policy = serializers.ListField(child=serializers.CharField(), required=False)
    episodes = serializers.IntegerField(default=cloning_orders.EPISODES)
    practice = serializers.IntegerField(required=False)
    epochs = serializers.FloatField(default=cloning_orders.EPOCHS)
    start_from = serializers.CharField(required=False)
    world = serializers.ChoiceField(WORLDS, default="voxel")
    device = serializers.ChoiceField(cloning_orders.DEVICES, default="auto")
    preset = serializers.ChoiceField(list(PRESETS), default="cpu")
    text_encoder = serializers.ChoiceField(ENCODERS, default=OWN_WORDS)
    levels = serializers.ChoiceField(LEVELS, default=3)


class Training(viewsets.ViewSet):
    @extend_schema(request=TuningSerializer, responses={202: RunSerializer})
    @action(detail=False, methods=["post"])
    def tune(self, request: Request) -> Response:
        """Queue the tuning of a planner against a reward model."""
        return queue_run(request, "tune_planner", TuningSerializer, orders.tuning_settings)

    @extend_schema(request=CloningSerializer, responses={202: RunSerializer})
    @action(detail=False, methods=["post"])
    def pretrain(self, request: Request) -> Response:
        """Queue the cloning of an agent from stored episodes."""
        return queue_run(
            request, "pretrain", CloningSerializer, cloning_orders.pretraining_settings
        )


router = routers.SimpleRouter()
router.register("training", Training, basename="training")
urlpatterns = router.urls

"""Inverse dynamics models, labelling and inferred actions over the API."""

from typing import Any

import numpy as np
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import routers, serializers, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from jobs.api import RunSerializer, SeededSerializer, queue_run
from training.inverse import orders
from training.models import InferredActions, InverseModel
from trajectories.gallery.api import ActionsSerializer
from trajectories.gallery.timeline import action_columns
from worlds.actions import ACTION_DTYPE
from worlds.tasks import WORLDS


class InverseModelSerializer(serializers.ModelSerializer[InverseModel]):
    class Meta:
        model = InverseModel
        fields = ["id", "name", "world", "run", "steps", "held_out", "created_at"]


class ChosenEpisodesSerializer(serializers.Serializer[Any]):
    policies = serializers.ListField(child=serializers.CharField(), required=False)
    tasks = serializers.ListField(child=serializers.CharField(), required=False)
    world = serializers.ChoiceField(WORLDS, required=False)
    device = serializers.ChoiceField(orders.DEVICES, default="auto")


class InverseTrainingSerializer(ChosenEpisodesSerializer, SeededSerializer):
    policies = serializers.ListField(child=serializers.CharField(), allow_empty=False)
    name = serializers.CharField(required=False)
    steps = serializers.IntegerField(default=orders.STEPS, help_text="Of play to read, at most.")
    updates = serializers.IntegerField(default=orders.UPDATES)


class LabellingSerializer(ChosenEpisodesSerializer):
    model = serializers.CharField(required=False, help_text="Its name. Left out, the newest.")
    any_world = serializers.BooleanField(default=False)


class InferredSerializer(serializers.ModelSerializer[InferredActions]):
    class Meta:
        model = InferredActions
        fields = ["id", "episode", "model", "created_at"]


class InferredStepsSerializer(InferredSerializer):
    actions = serializers.SerializerMethodField()

    class Meta(InferredSerializer.Meta):
        fields = [*InferredSerializer.Meta.fields, "actions"]

    @extend_schema_field(ActionsSerializer)
    def get_actions(self, inferred: InferredActions) -> dict[str, Any]:
        return action_columns(np.frombuffer(inferred.actions, ACTION_DTYPE))


class InverseModels(viewsets.ReadOnlyModelViewSet[InverseModel]):
    """Inverse dynamics models with their held-out marks, newest first."""

    queryset = InverseModel.objects.all()
    serializer_class = InverseModelSerializer
    filterset_fields = ["name", "world"]

    @extend_schema(request=InverseTrainingSerializer, responses={202: RunSerializer})
    def create(self, request: Request) -> Response:
        """Queue the training of one on episodes whose actions were recorded."""
        settings_of = orders.inverse_model_settings
        return queue_run(request, "train_inverse_model", InverseTrainingSerializer, settings_of)


class Inferred(viewsets.ReadOnlyModelViewSet[InferredActions]):
    """Which model has labelled which episode, newest first. One alone comes with its actions."""

    queryset = InferredActions.objects.defer("actions").order_by("-pk")
    filterset_fields = ["episode", "model"]

    def get_serializer_class(self) -> type[InferredSerializer]:
        return InferredStepsSerializer if self.action == "retrieve" else InferredSerializer

    @extend_schema(request=LabellingSerializer, responses={202: RunSerializer})
    def create(self, request: Request) -> Response:
        """Queue the labelling of episodes that came without actions."""
        return queue_run(request, "label_videos", LabellingSerializer, orders.labelling_settings)


router = routers.SimpleRouter()
router.register("inverse-models", InverseModels)
router.register("inferred-actions", Inferred)
urlpatterns = router.urls

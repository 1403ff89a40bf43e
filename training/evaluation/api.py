"""Starting an evaluation over the API, and fetching what a report shows."""

from typing import Any

from django.http import FileResponse, Http404, HttpResponseBase
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from jobs.api import RunSerializer, queue_run
from jobs.models import Run
from training.evaluation.orders import VARIATIONS, evaluation_settings
from trajectories.files import local_copy
from trajectories.serving import video_response
from worlds.tasks import WORLDS


class EvaluationSerializer(serializers.Serializer[Any]):
    task = serializers.CharField()
    policy = serializers.CharField()
    seeds = serializers.CharField(help_text="Such as 1-20 or 3,5,8.")
    against = serializers.CharField(required=False)
    world = serializers.ChoiceField(WORLDS, default="voxel")
    any_world = serializers.BooleanField(default=False)
    until = serializers.CharField(required=False, help_text="Such as stone_pickaxe or log:16.")
    episode_steps = serializers.IntegerField(required=False, help_text="Fewer than the task's.")
    robustness = serializers.ListField(
        child=serializers.ChoiceField(list(VARIATIONS)), required=False, help_text="What to vary."
    )


class Evaluate(APIView):
    @extend_schema(request=EvaluationSerializer, responses={202: RunSerializer})
    def post(self, request: Request) -> Response:
        """Queue an evaluation by the task's judge."""
        return queue_run(request, "evaluate", EvaluationSerializer, evaluation_settings)


class Exhibit(APIView):
    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        # A client that accepts only pictures must not be turned away for not accepting JSON.
        return super().perform_content_negotiation(request, True)

    @extend_schema(responses={(code, "*/*"): OpenApiTypes.BINARY for code in (200, 206)})
    def get(self, request: Request, pk: int, number: int) -> HttpResponseBase:
        """A picture or a clip, by the number that the run's result gives it."""
        listed = Run.objects.filter(pk=pk).values_list("result__exhibits", flat=True).first()
        if not listed or number >= len(listed):
            raise Http404
        name = listed[number]["file"]
        if name.endswith(".mp4"):
            return video_response(request, name)
        try:
            return FileResponse(local_copy(name).open("rb"))
        except FileNotFoundError as error:
            raise Http404 from error


urlpatterns = [
    path("training/evaluate/", Evaluate.as_view(), name="evaluate"),
    path("runs/<int:pk>/exhibits/<int:number>/", Exhibit.as_view(), name="exhibit"),
]

"""Episodes over the API."""

from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, routers, serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.reverse import reverse

from jobs.api import RunSerializer
from trajectories.deletion import delete_episode
from trajectories.footage import request_videos
from trajectories.gallery.filters import EpisodeFilter
from trajectories.gallery.timeline import episode_timeline
from trajectories.imports.api import DescriptionQuery, UploadSerializer, accepted, author_of
from trajectories.imports.description import describe_episodes
from trajectories.imports.runs import queue_upload
from trajectories.models import Episode
from trajectories.serving import video_response


class EpisodeSerializer(serializers.ModelSerializer[Episode]):
    task = serializers.CharField(source="task.name")
    policy = serializers.CharField(source="policy.name")
    video = serializers.SerializerMethodField()

    class Meta:
        model = Episode
        fields = [
            "id",
            "task",
            "policy",
            "world",
            "seed",
            "batch",
            "steps",
            "ending",
            "incomplete",
            "success",
            "score",
            "video",
            "video_error",
            "origin",
            "source",
            "licence",
            "created_at",
        ]
        read_only_fields = fields

    def get_video(self, episode: Episode) -> str | None:
        """Its address, once it exists."""
        if not episode.video:
            return None
        return reverse("api:episode-video", [episode.pk], request=self.context["request"])


def _floats(help_text: str) -> serializers.ListField:
    return serializers.ListField(child=serializers.FloatField(allow_null=True), help_text=help_text)


class ActionsSerializer(serializers.Serializer[None]):
    keys = serializers.ListField(
        child=serializers.IntegerField(), help_text="Bit i is set while key_names[i] is held."
    )
    pitch = _floats("Degrees downward.")
    yaw = _floats("Degrees to the right.")


class OptionSpanSerializer(serializers.Serializer[None]):
    start = serializers.IntegerField(help_text="The step. It holds until the next one starts.")
    option = serializers.CharField()
    probabilities = serializers.DictField(child=serializers.FloatField())


class SeriesSerializer(serializers.Serializer[None]):
    name = serializers.CharField()
    values = _floats("One a step.")
    spread = serializers.ListField(
        child=serializers.FloatField(), required=False, help_text="Each value's deviation."
    )


class TimelineSerializer(serializers.Serializer[None]):
    steps = serializers.IntegerField()
    steps_per_second = serializers.IntegerField()
    key_names = serializers.ListField(child=serializers.CharField())
    actions = ActionsSerializer(allow_null=True)
    options = OptionSpanSerializer(many=True)
    blocked = serializers.ListField(
        child=serializers.IntegerField(),
        help_text="The steps at which the safety filter stopped an attack.",
    )
    milestones = serializers.DictField(
        child=serializers.IntegerField(), help_text="The step at which each first came."
    )
    series = SeriesSerializer(many=True)


class Episodes(mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet[Episode]):
    """Rollouts and imports, newest first. An import that no study uses can be deleted."""

    queryset = Episode.objects.order_by("-pk").prefetch_related("task", "policy").defer("parts")
    serializer_class = EpisodeSerializer
    filterset_class = EpisodeFilter
    parser_classes = [MultiPartParser]
    author_actions = ("create",)

    @extend_schema(request=UploadSerializer, responses={202: RunSerializer})
    def create(self, request: Request) -> Response:
        """Upload an episode that was played elsewhere. `Location` is its import, to follow."""
        given = UploadSerializer(data=request.data)
        given.is_valid(raise_exception=True)
        run = queue_upload(request.user, author=author_of(request), **given.validated_data)
        return accepted(run, request)

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        # A client that accepts only video must not be turned away for not accepting JSON.
        return super().perform_content_negotiation(request, force or self.action == "video")

    def perform_destroy(self, instance: Episode) -> None:
        delete_episode(instance)

    @extend_schema(responses=TimelineSerializer)
    @action(detail=True)
    def timeline(self, request: Request, pk: str) -> Response:
        """Its actions, blocked attacks, options, milestones and named series."""
        return Response(episode_timeline(self.get_object()))

    @extend_schema(responses={(code, "video/mp4"): OpenApiTypes.BINARY for code in (200, 206)})
    @action(detail=True)
    def video(self, request: Request, pk: str) -> HttpResponseBase:
        """The MP4, with Range."""
        return video_response(request, self.get_object().video)

    @extend_schema(request=None, responses={202: EpisodeSerializer})
    @video.mapping.post
    def make_video(self, request: Request, pk: str) -> Response:
        """Have a worker make the video, if there is none."""
        request_videos([episode := self.get_object()])
        return Response(self.get_serializer(episode).data, status.HTTP_202_ACCEPTED)

    @extend_schema(parameters=[DescriptionQuery], responses=OpenApiTypes.OBJECT)
    @action(detail=False, filter_backends=[], pagination_class=None)
    def describe(self, request: Request) -> Response:
        """Key frequencies, their correlations, camera moves and lengths."""
        given = DescriptionQuery(data=request.query_params)
        given.is_valid(raise_exception=True)
        return Response(describe_episodes(**given.validated_data))


router = routers.SimpleRouter()
router.register("episodes", Episodes)
urlpatterns = router.urls

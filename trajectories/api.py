"""Tasks, policies and batches over the API."""

from typing import Any

from django.http import HttpResponseBase
from django_filters import rest_framework as filters
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import mixins, routers, serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from jobs import queueing
from jobs.models import State
from jobs.recovery import unserved
from trajectories.batches import failures, listed_batches, progress_of, seconds_left
from trajectories.catalogue import add_task, find_policy
from trajectories.checkpoints import register_upload
from trajectories.crashes import crash_report
from trajectories.models import MAX_NAME, MAX_TEXT, Batch, Policy, Task
from trajectories.rollouts import launch_batch
from trajectories.serving import checkpoint_response
from worlds.seeds import parse_seeds
from worlds.tasks import WORLDS


class TaskSerializer(serializers.ModelSerializer[Task]):
    name = serializers.CharField(max_length=MAX_NAME)

    class Meta:
        model = Task
        fields = ["id", "name", "goal", "built_in", "playable_in", "official_seeds"]

    def create(self, validated_data: dict[str, Any]) -> Task:
        return add_task(**validated_data)


class Tasks(mixins.CreateModelMixin, viewsets.ReadOnlyModelViewSet[Task]):
    """The built-in tasks, and those that operators add for imported video."""

    queryset = Task.objects.all()
    serializer_class = TaskSerializer
    filterset_fields = ["name"]
    author_actions = ("list", "retrieve")


class PolicySerializer(serializers.ModelSerializer[Policy]):
    parent: Any = serializers.CharField(read_only=True, allow_null=True)

    class Meta:
        model = Policy
        fields = [
            "id",
            "name",
            "kind",
            "world",
            "description",
            "parent",
            "run",
            "sha256",
            "created_at",
        ]


class CheckpointUploadSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=MAX_NAME)
    checkpoint = serializers.FileField()
    parent: Any = serializers.CharField(default="", allow_blank=True, help_text="A policy's name.")
    description = serializers.CharField(default="", allow_blank=True, max_length=MAX_TEXT)

    def validate_parent(self, name: str) -> Policy | None:
        return find_policy(name) if name else None


class Policies(viewsets.ReadOnlyModelViewSet[Policy]):
    """Whoever has played, oldest first."""

    queryset = Policy.objects.select_related("parent")
    serializer_class = PolicySerializer
    filterset_fields = ["name", "kind", "world"]
    parser_classes = [MultiPartParser]
    author_actions = ("create",)

    @extend_schema(request=CheckpointUploadSerializer, responses={201: PolicySerializer})
    def create(self, request: Request) -> Response:
        """Upload a checkpoint as a new policy."""
        upload = CheckpointUploadSerializer(data=request.data)
        upload.is_valid(raise_exception=True)
        policy = register_upload(**upload.validated_data)
        return Response(PolicySerializer(policy).data, status.HTTP_201_CREATED)

    @extend_schema(responses={(200, "application/octet-stream"): OpenApiTypes.BINARY})
    @action(detail=True)
    def checkpoint(self, request: Request, pk: str) -> HttpResponseBase:
        """Download a learned policy's safetensors file."""
        return checkpoint_response(self.get_object())


class ProgressSerializer(serializers.Serializer[Any]):
    state = serializers.ChoiceField(State.choices)
    total = serializers.IntegerField()
    done = serializers.IntegerField()
    queued = serializers.IntegerField()
    running = serializers.IntegerField()
    failed = serializers.IntegerField()
    cancelled = serializers.IntegerField()


class FailureSerializer(serializers.Serializer[Any]):
    cause = serializers.CharField()
    episodes = serializers.IntegerField(help_text="How many failed for this cause.")
    policy = serializers.CharField(help_text="Of the first of them.")
    seed = serializers.IntegerField()


class CrashesSerializer(serializers.Serializer[Any]):
    policy = serializers.CharField()
    tries = serializers.IntegerField(help_text="That crashed or hung, and were thrown away.")
    lost = serializers.IntegerField(help_text="Episodes whose every try did.")
    cause = serializers.CharField(help_text="Of the latest crash.")
    log = serializers.CharField(help_text="The end of what was printed before it.")


class BatchSerializer(serializers.ModelSerializer[Batch]):
    task = serializers.CharField()
    policies: Any = serializers.StringRelatedField(many=True)
    seeds = serializers.ListField(child=serializers.IntegerField())
    progress = serializers.SerializerMethodField()

    class Meta:
        model = Batch
        fields = ["id", "task", "world", "policies", "seeds", "progress", "created_at"]

    @extend_schema_field(ProgressSerializer)
    def get_progress(self, batch: Batch) -> Any:
        return ProgressSerializer(self.context["progress"][batch.pk]).data


class BatchDetailSerializer(BatchSerializer):
    seconds_left = serializers.SerializerMethodField()
    failures = serializers.SerializerMethodField()
    crashes = serializers.SerializerMethodField()
    unserved_queues = serializers.SerializerMethodField(help_text="Which no worker serves.")

    class Meta(BatchSerializer.Meta):
        fields = [
            *BatchSerializer.Meta.fields,
            "seconds_left",
            "failures",
            "crashes",
            "unserved_queues",
        ]

    def get_seconds_left(self, batch: Batch) -> float | None:
        return seconds_left(batch, self.context["progress"][batch.pk])

    @extend_schema_field(FailureSerializer(many=True))
    def get_failures(self, batch: Batch) -> Any:
        return failures(batch)

    @extend_schema_field(CrashesSerializer(many=True))
    def get_crashes(self, batch: Batch) -> Any:
        return crash_report(batch)

    def get_unserved_queues(self, batch: Batch) -> list[str]:
        return unserved(batch.jobs.all())


class LaunchSerializer(serializers.Serializer[Any]):
    task = serializers.CharField()
    policies = serializers.ListField(child=serializers.CharField())
    seeds = serializers.CharField(help_text="Such as 1-20 or 3,5,8.")
    world = serializers.ChoiceField(WORLDS, default="voxel")
    any_world = serializers.BooleanField(default=False, help_text="Allow policies of another.")
    say = serializers.CharField(
        default="", allow_blank=True, help_text="What the learned policies should do."
    )

    def validate_seeds(self, text: str) -> list[int]:
        return parse_seeds(text)


class BatchFilter(filters.FilterSet):
    task = filters.CharFilter("task__name")
    policy = filters.CharFilter("policies__name")

    class Meta:
        model = Batch
        fields = ["world"]


class Batches(viewsets.ReadOnlyModelViewSet[Batch]):
    """Policies x seeds on a task, newest first."""

    queryset = listed_batches()
    filterset_class = BatchFilter

    def get_serializer_class(self) -> type[BatchSerializer]:
        return BatchSerializer if self.action == "list" else BatchDetailSerializer

    def get_serializer(self, *shown: Any, many: bool = False, **_: Any) -> BatchSerializer:
        progress = progress_of(shown[0] if many else shown) if shown else {}
        return self.get_serializer_class()(*shown, many=many, context={"progress": progress})

    @extend_schema(request=LaunchSerializer, responses={201: BatchDetailSerializer})
    def create(self, request: Request) -> Response:
        """Queue a batch for the workers."""
        asked = LaunchSerializer(data=request.data)
        asked.is_valid(raise_exception=True)
        batch = launch_batch(**asked.validated_data, user=request.user)
        return Response(self.get_serializer(batch).data, status.HTTP_201_CREATED)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def cancel(self, request: Request, pk: str) -> Response:
        """Stop the episodes that are queued or playing."""
        queueing.cancel(self.get_object().jobs.all())
        return self.retrieve(request)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def retry(self, request: Request, pk: str) -> Response:
        """Queue again the episodes that failed or were cancelled."""
        queueing.retry(self.get_object().jobs.all())
        return self.retrieve(request)


router = routers.SimpleRouter()
router.register("tasks", Tasks)
router.register("policies", Policies)
router.register("batches", Batches)
urlpatterns = router.urls

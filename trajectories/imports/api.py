"""Imports over the API, and the shapes of an upload and of a description."""

from typing import Any, cast

from django.contrib.auth.models import User
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import routers, serializers, status, viewsets
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.reverse import reverse

from jobs.api import RunSerializer
from jobs.models import Run
from trajectories.imports.forms import ENDING_CHOICES
from trajectories.imports.request import TEXT_LIMITS, ImportRequest
from trajectories.imports.runs import KIND, queue_import
from trajectories.imports.uploads import for_author
from trajectories.models import MAX_NAME
from worlds.tasks import WORLDS


def _text(most: int, help_text: str) -> serializers.CharField:
    return serializers.CharField(
        max_length=most, required=False, allow_blank=True, help_text=help_text
    )


class _ImportFields(serializers.Serializer[None]):
    world = serializers.ChoiceField(WORLDS, default="minerl")
    goal = _text(TEXT_LIMITS["goal"], "Adds the task if it is new. Raters read this.")
    source = _text(TEXT_LIMITS["source"], "Where it comes from.")  # type: ignore[assignment]
    licence = _text(TEXT_LIMITS["licence"], "Exported datasets state it.")
    seed = serializers.IntegerField(required=False, help_text="Otherwise from a name seed_<n>.")
    ending = serializers.ChoiceField(ENDING_CHOICES, required=False)


class UploadSerializer(_ImportFields):
    video = serializers.FileField()
    actions = serializers.FileField(required=False, help_text="A .jsonl, a line for each step.")
    task = serializers.CharField(max_length=MAX_NAME)
    policy = serializers.CharField(max_length=MAX_NAME)


class ImportSerializer(_ImportFields):
    paths = serializers.ListField(
        child=serializers.CharField(max_length=4096),
        min_length=1,
        help_text="Videos, folders and indexes, as the workers see them.",
    )
    task = _text(MAX_NAME, "Otherwise from each video's folder.")
    policy = _text(MAX_NAME, "Otherwise from each <agent> folder.")
    limit = serializers.IntegerField(min_value=1, required=False)
    copy = serializers.BooleanField(default=False, help_text="Encode demonstrations now.")
    dry_run = serializers.BooleanField(default=False)


class DescriptionQuery(serializers.Serializer[None]):
    task = serializers.CharField(max_length=MAX_NAME)
    policy = _text(MAX_NAME, "Only this policy's episodes.")
    world = serializers.ChoiceField(WORLDS, required=False)


def author_of(request: Request) -> str:
    """Empty unless the request comes with an agent author's token."""
    return getattr(request.auth, "author", "")


def _shown(run: Run, request: Request) -> dict[str, Any]:
    data = RunSerializer(run).data
    return for_author(data) if author_of(request) else data


def accepted(run: Run, request: Request) -> Response:
    address = reverse("api:import-detail", [run.pk], request=request)
    return Response(_shown(run, request), status.HTTP_202_ACCEPTED, headers={"Location": address})


class Imports(viewsets.GenericViewSet[Run]):
    """Imports that you started. When one is done, its result has `episodes` and `skipped`."""

    queryset = Run.objects.filter(kind=KIND)
    serializer_class = RunSerializer
    author_actions = ("retrieve",)

    def get_queryset(self) -> QuerySet[Run]:
        runs = super().get_queryset()
        if author := author_of(self.request):
            return runs.filter(settings__author=author)
        return runs.filter(user=cast(User, self.request.user))

    def retrieve(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        return Response(_shown(self.get_object(), request))

    @extend_schema(request=ImportSerializer, responses={202: RunSerializer})
    def create(self, request: Request) -> Response:
        """Import files that lie on the server. To send a file, post it to `episodes`."""
        given = ImportSerializer(data=request.data)
        given.is_valid(raise_exception=True)
        fields: dict[str, Any] = dict(given.validated_data)
        dry_run = fields.pop("dry_run")
        run = queue_import(ImportRequest(**fields), dry_run=dry_run, user=request.user)
        return accepted(run, request)


router = routers.SimpleRouter()
router.register("imports", Imports, basename="import")
urlpatterns = router.urls

"""Episodes under way, over the API."""

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, routers, serializers, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from jobs.models import Job, State
from trajectories.live.audience import look_at, watchable


class PlayingSerializer(serializers.ModelSerializer[Job]):
    class Meta:
        model = Job
        fields = ["id", "kind", "settings", "started_at"]
        read_only_fields = fields


class MilestoneSerializer(serializers.Serializer[None]):
    name = serializers.CharField()
    step = serializers.IntegerField(allow_null=True, help_text="Null until it is reached.")


class MomentSerializer(serializers.Serializer[None]):
    task = serializers.CharField()
    policy = serializers.CharField()
    conditions = serializers.CharField(help_text="Empty for the usual ones.")
    seed = serializers.IntegerField()
    step = serializers.IntegerField()
    max_steps = serializers.IntegerField()
    option = serializers.CharField(allow_null=True)
    probabilities = serializers.DictField(child=serializers.FloatField())
    milestones = MilestoneSerializer(many=True)
    frame = serializers.CharField(help_text="A JPEG, as a data: URL.")


class LookSerializer(serializers.Serializer[None]):
    id = serializers.IntegerField()
    state = serializers.ChoiceField(State.values)
    now = MomentSerializer(allow_null=True, help_text="Null until the worker has published.")
    url = serializers.CharField(allow_null=True, help_text="The page of what it made.")
    next = serializers.IntegerField(allow_null=True, help_text="Its batch's next job to watch.")


class Live(mixins.ListModelMixin, viewsets.GenericViewSet[Job]):
    """The jobs that are playing episodes now."""

    queryset = Job.objects.none()  # for the schema
    serializer_class = PlayingSerializer
    filter_backends = []
    operators_only = True  # looking makes a worker do something

    def get_queryset(self) -> QuerySet[Job]:
        jobs = watchable().order_by("pk")
        return jobs.filter(state=State.RUNNING) if self.action == "list" else jobs

    @extend_schema(responses=LookSerializer)
    def retrieve(self, request: Request, pk: str) -> Response:
        """Its latest frame. The worker publishes only for a few seconds after each request."""
        return Response(look_at(self.get_object()), headers={"Cache-Control": "no-store"})


router = routers.SimpleRouter()
router.register("live", Live, basename="live")
urlpatterns = router.urls

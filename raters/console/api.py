"""Studies, pairs, judgments and raters over the API."""

from django.db import transaction
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, routers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer

from raters import costs, curating, enrolling, quality, studies
from raters.console import serializers
from raters.duels import duel_result
from raters.models import Example, Invitation, Judgment, Pair, Rater, Study

NO_PUT = ["get", "head", "options", "post", "patch", "delete"]


class Studies(viewsets.ModelViewSet[Study]):
    """Questions put to raters. To launch, pause, resume or close one, change its `state`."""

    queryset = (
        Study.objects.select_related("task", "challenger")
        .prefetch_related("policies")
        .order_by("-pk")
    )
    serializer_class = serializers.StudySerializer
    filterset_fields = ["name", "kind", "state", "world", "simulated"]
    http_method_names = NO_PUT

    @extend_schema(request=serializers.NewStudySerializer, responses={201: serializer_class})
    def create(self, request: Request) -> Response:
        """A study of these policies' episodes, present and to come."""
        new = serializers.NewStudySerializer(data=request.data)
        new.is_valid(raise_exception=True)
        study = studies.create_study(**new.validated_data)
        return Response(self.get_serializer(study).data, status.HTTP_201_CREATED)

    @transaction.atomic
    def perform_update(self, serializer: BaseSerializer[Study]) -> None:
        serializer.save()

    def perform_destroy(self, instance: Study) -> None:
        studies.delete_study(instance)

    @extend_schema(responses=serializers.EstimateSerializer)
    @action(detail=True)
    def estimate(self, request: Request, pk: str) -> Response:
        """Rater-minutes, cost and the smallest win rate that the study can detect."""
        return Response(serializers.EstimateSerializer(costs.estimate(self.get_object())).data)

    @extend_schema(responses=serializers.DuelSerializer)
    @action(detail=True)
    def result(self, request: Request, pk: str) -> Response:
        """The answer so far of a study with a challenger."""
        return Response(serializers.DuelSerializer(duel_result(self.get_object())).data)

    @extend_schema(responses=serializers.QualitySerializer)
    @action(detail=True)
    def quality(self, request: Request, pk: str) -> Response:
        """Agreement, and each rater's reliability, side bias, speed, gold and repeats."""
        study = self.get_object()
        report = {"alpha": quality.agreement(study), "raters": quality.rater_quality(study)}
        return Response(serializers.QualitySerializer(report).data)

    @extend_schema(responses=serializers.PaymentSerializer(many=True))
    @action(detail=True, pagination_class=None, filter_backends=[])
    def payments(self, request: Request, pk: str) -> Response:
        """Private: it holds account names and Prolific ids."""
        owed = costs.payments(self.get_object())
        return Response(serializers.PaymentSerializer(owed, many=True).data)

    @extend_schema(request=None, responses=serializers.PromotedSerializer)
    @action(detail=True, methods=["post"])
    def gold(self, request: Request, pk: str) -> Response:
        """Make gold of up to ten pairs on which three or more raters all chose one side."""
        return Response({"promoted": curating.promote_unanimous(self.get_object())})

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def teaching(self, request: Request, pk: str) -> Response:
        """Pick two examples and up to three practice pairs by the judge's verdicts."""
        curating.suggest_teaching(self.get_object())
        return self.retrieve(request)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"], url_path="retry-videos")
    def retry_videos(self, request: Request, pk: str) -> Response:
        """Encode again the videos that failed."""
        curating.retry_videos(self.get_object())
        return self.retrieve(request)


class Pairs(mixins.UpdateModelMixin, viewsets.ReadOnlyModelViewSet[Pair]):
    """Two clips each. Change `role` and `expected` to make one gold or practice."""

    queryset = Pair.objects.select_related("policy_a", "policy_b").order_by("pk")
    serializer_class = serializers.PairSerializer
    filterset_fields = ["study", "role", "ready", "withheld"]
    http_method_names = NO_PUT


class Judgments(viewsets.ReadOnlyModelViewSet[Judgment]):
    """Every answer, newest first, with gold, practice and excluded raters'. Exports have none."""

    queryset = Judgment.objects.prefetch_related("policy_a", "policy_b").order_by("-pk")
    serializer_class = serializers.JudgmentSerializer
    filterset_fields = ["study", "rater", "pair", "role", "verdict"]


class Raters(mixins.UpdateModelMixin, viewsets.ReadOnlyModelViewSet[Rater]):
    """Change `excluded` to leave a rater out of every result, or to let them back in."""

    queryset = Rater.objects.order_by("-pk")
    serializer_class = serializers.RaterSerializer
    filterset_fields = ["pseudonym", "simulated", "excluded"]
    http_method_names = NO_PUT


class Invitations(
    mixins.CreateModelMixin, mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet[Invitation]
):
    """Links by which people join a study. Deleting one makes it expire now."""

    queryset = Invitation.objects.order_by("-pk")
    serializer_class = serializers.InvitationSerializer
    filterset_fields = ["study"]
    operators_only = True  # whoever reads a link can join, and write judgments

    def perform_destroy(self, instance: Invitation) -> None:
        enrolling.revoke(instance)


class Examples(
    mixins.CreateModelMixin, mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet[Example]
):
    """Episodes that a study's instructions show as good or bad play."""

    queryset = Example.objects.order_by("-pk")
    serializer_class = serializers.ExampleSerializer
    filterset_fields = ["study"]

    def perform_destroy(self, instance: Example) -> None:
        curating.remove_example(instance)


router = routers.SimpleRouter()
router.register("studies", Studies)
router.register("pairs", Pairs)
router.register("judgments", Judgments)
router.register("raters", Raters)
router.register("invitations", Invitations)
router.register("examples", Examples)
urlpatterns = router.urls

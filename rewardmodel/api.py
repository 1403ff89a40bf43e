"""Reward models over the API."""

from functools import partial

from drf_spectacular.utils import extend_schema
from rest_framework import routers, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from jobs.api import RunSerializer, SeededSerializer, queue_run
from raters.studies import find_study
from rewardmodel.evidence import fit_settings
from rewardmodel.models import EncoderKind, RewardModel
from rewardmodel.orders import PAIRS, choice_settings, scoring_settings
from rewardmodel.steering import steer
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
            "sha256",
            "run",
            "judgment_count",
            "held_out_count",
            "held_out_accuracy",
            "created_at",
        ]


class RewardReportSerializer(serializers.ModelSerializer[RewardModel]):
    class Meta:
        model = RewardModel
        fields = ["report", "recipe", "judgments"]


class FitSerializer(SeededSerializer):
    study = serializers.CharField(required=False)
    name = serializers.CharField(required=False)
    task = serializers.CharField(required=False)
    world = serializers.ChoiceField(WORLDS, required=False)
    simulated = serializers.BooleanField(required=False)
    official_seeds = serializers.BooleanField(default=False)
    encoder = serializers.ChoiceField(EncoderKind.values, required=False)
    demonstrations = serializers.CharField(required=False, help_text="A policy that beats random.")
    repeat = serializers.CharField(required=False, help_text="A model to fit from its record.")


class ScoringSerializer(serializers.Serializer[None]):
    episodes = serializers.ListField(child=serializers.IntegerField(min_value=1), required=False)
    policy = serializers.CharField(required=False)


class PairChoiceSerializer(serializers.Serializer[None]):
    study = serializers.CharField()
    count = serializers.IntegerField(default=PAIRS)


class SteeringSerializer(serializers.Serializer[dict[str, object]]):
    study = serializers.CharField()
    on = serializers.BooleanField()


class RewardModels(viewsets.ReadOnlyModelViewSet[RewardModel]):
    """Fitted reward models, newest first."""

    queryset = RewardModel.objects.defer("judgments").select_related("task")
    serializer_class = RewardModelSerializer
    filterset_fields = ["name", "world", "simulated"]

    @extend_schema(request=FitSerializer, responses={202: RunSerializer})
    def create(self, request: Request) -> Response:
        """Queue a fit. What is left out is chosen as `train_reward_model` chooses it."""
        return queue_run(request, "train_reward_model", FitSerializer, fit_settings)

    @extend_schema(responses=RewardReportSerializer)
    @action(detail=True)
    def report(self, request: Request, pk: str) -> Response:
        """What its report page shows, and the id, revision and weight of each of its judgments."""
        return Response(RewardReportSerializer(self.get_object()).data)

    @extend_schema(request=ScoringSerializer, responses={202: RunSerializer})
    @action(detail=True, methods=["post"])
    def score(self, request: Request, pk: str) -> Response:
        """Queue the scoring of episodes. Their timelines then carry its reward."""
        settings_of = partial(scoring_settings, self.get_object().name)
        return queue_run(request, "score_episodes", ScoringSerializer, settings_of)

    @extend_schema(request=PairChoiceSerializer, responses={202: RunSerializer})
    @action(detail=False, methods=["post"], url_path="choose-pairs")
    def choose_pairs(self, request: Request) -> Response:
        """Queue one choice of the pairs that a study shows next."""
        return queue_run(request, "choose_pairs", PairChoiceSerializer, choice_settings)

    @extend_schema(request=SteeringSerializer, responses=SteeringSerializer)
    @action(detail=False, methods=["post"])
    def steering(self, request: Request) -> Response:
        """Have the workers keep choosing a study's pairs as answers arrive, or stop that."""
        asked = SteeringSerializer(data=request.data)
        asked.is_valid(raise_exception=True)
        steer(find_study(asked.validated_data["study"]), asked.validated_data["on"])
        return Response(asked.data)


router = routers.SimpleRouter()
router.register("reward-models", RewardModels)
urlpatterns = router.urls

"""The leaderboard over the API."""

from dataclasses import asdict

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from raters.scope import find_scope
from raters.standings import leaderboard
from worlds.tasks import WORLDS


class ScopeSerializer(serializers.Serializer[None]):
    study = serializers.CharField(required=False, help_text="Its name. Without it, all studies.")
    task = serializers.CharField(required=False)
    world = serializers.ChoiceField(WORLDS, required=False)
    simulated = serializers.BooleanField(default=False, help_text="Instead of people's judgments.")


class LeaderboardQuery(ScopeSerializer):
    plain = serializers.BooleanField(default=False, help_text="Treat every rater alike.")


class IntervalSerializer(serializers.Serializer[None]):
    policy = serializers.CharField()
    low = serializers.FloatField()
    high = serializers.FloatField()


class StandingSerializer(IntervalSerializer):
    score = serializers.FloatField(help_text="Log-odds above the mean policy.")
    best_rank = serializers.IntegerField()
    worst_rank = serializers.IntegerField()
    judgments = serializers.IntegerField()
    trueskill = serializers.FloatField()
    trueskill_sigma = serializers.FloatField()
    overall = serializers.FloatField(allow_null=True)


class MatchupSerializer(IntervalSerializer):
    opponent = serializers.CharField()
    wins = serializers.IntegerField()
    ties = serializers.IntegerField()
    losses = serializers.IntegerField()
    gap = serializers.FloatField(help_text="The policy's score less its opponent's.")


class LeaderboardSerializer(serializers.Serializer[None]):
    world = serializers.CharField(allow_blank=True)
    simulated = serializers.BooleanField()
    plain = serializers.BooleanField()
    judgments = serializers.IntegerField()
    raters = serializers.IntegerField()
    standings = StandingSerializer(many=True)
    matchups = MatchupSerializer(many=True)
    rubrics = serializers.ListField(child=serializers.DictField())
    notes = serializers.ListField(child=serializers.CharField())


class LeaderboardView(APIView):
    @extend_schema(parameters=[LeaderboardQuery], responses=LeaderboardSerializer)
    def get(self, request: Request) -> Response:
        """Policies ranked by the judgments of one world, best first, with 95% intervals."""
        query = LeaderboardQuery(data=request.query_params)
        query.is_valid(raise_exception=True)
        plain = query.validated_data.pop("plain")
        return Response(asdict(leaderboard(find_scope(**query.validated_data), plain=plain)))


urlpatterns = [path("leaderboard/", LeaderboardView.as_view(), name="leaderboard")]

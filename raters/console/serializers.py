"""What the API says of studies, pairs, judgments and raters, and what it accepts."""

from typing import Any

from rest_framework import serializers

from raters import curating, enrolling, quality, studies
from raters.console.studies import invitation_url
from raters.models import Example, Invitation, Judgment, Pair, Rater, Role, Study, Verdict
from trajectories.models import Episode
from worlds.seeds import parse_seeds
from worlds.tasks import WORLDS


def _name(**options: Any) -> "serializers.SlugRelatedField[Any]":
    return serializers.SlugRelatedField("name", read_only=True, **options)


def _id_of(queryset: Any) -> "serializers.PrimaryKeyRelatedField[Any]":
    return serializers.PrimaryKeyRelatedField(
        queryset=queryset, pk_field=serializers.IntegerField()
    )


class StudySerializer(serializers.ModelSerializer[Study]):
    task = _name(allow_null=True)
    policies = _name(many=True)
    challenger = _name(allow_null=True)
    judgments = serializers.IntegerField(source="answered", read_only=True)

    class Meta:
        model = Study
        read_only_fields = [
            "id",
            "name",
            "kind",
            "world",
            "simulated",
            "clip_seconds",
            "created_at",
        ]
        fields = [
            *read_only_fields,
            *("state", "task", "policies", "challenger", "judgments"),
            *studies.SETTINGS,
        ]

    def update(self, instance: Study, validated_data: dict[str, Any]) -> Study:
        state = validated_data.pop("state", instance.state)
        moved = state != instance.state
        studies.change_study(instance, **validated_data)
        if moved:
            studies.set_state(instance, state)
        return instance


class NewStudySerializer(serializers.ModelSerializer[Study]):
    name = serializers.CharField()
    task = serializers.CharField()
    policies = serializers.ListField(child=serializers.CharField())
    challenger = serializers.CharField(required=False, help_text="Asks: is it the better of two?")
    world = serializers.ChoiceField(WORLDS, required=False)
    seeds = serializers.CharField(required=False, help_text="Such as 1-20 or 3,5,8.")
    draft = serializers.BooleanField(default=False)

    class Meta:
        model = Study
        fields = [
            *("name", "task", "policies", "challenger", "world", "seeds", "clip_seconds", "draft"),
            *studies.SETTINGS,
        ]

    def validate_seeds(self, text: str) -> list[int]:
        return parse_seeds(text)


class EstimateSerializer(serializers.Serializer[Any]):
    pairs = serializers.IntegerField()
    kept_out = serializers.IntegerField(help_text="Pairs with an example or practice episode.")
    seeds = serializers.IntegerField()
    judgments = serializers.IntegerField()
    raters = serializers.IntegerField()
    seconds_a_pair = serializers.FloatField()
    measured = serializers.BooleanField()
    rater_minutes = serializers.FloatField()
    cost = serializers.FloatField()
    detectable_win_rate = serializers.FloatField(allow_null=True)


class DuelSerializer(serializers.Serializer[Any]):
    winner = serializers.CharField(allow_null=True)
    win_rate = serializers.FloatField(help_text="The challenger's, over decided pairs.")
    low = serializers.FloatField()
    high = serializers.FloatField()
    decided = serializers.IntegerField()
    finished = serializers.BooleanField()
    sentence = serializers.CharField()


class PaymentSerializer(serializers.Serializer[Any]):
    rater = serializers.CharField()
    account = serializers.CharField(allow_blank=True)
    prolific_id = serializers.CharField(allow_blank=True)
    prolific_session = serializers.CharField(allow_blank=True)
    outcome = serializers.CharField()
    code = serializers.CharField(allow_blank=True)
    pairs_rated = serializers.IntegerField()
    active_minutes = serializers.FloatField()
    pay = serializers.FloatField()
    excluded = serializers.BooleanField()


class RaterSerializer(serializers.ModelSerializer[Rater]):
    class Meta:
        model = Rater
        read_only_fields = ["id", "pseudonym", "simulated", "created_at"]
        fields = [*read_only_fields, "excluded", "exclusion_reason"]

    def update(self, instance: Rater, validated_data: dict[str, Any]) -> Rater:
        quality.set_excluded(
            instance,
            validated_data.get("excluded", instance.excluded),
            validated_data.get("exclusion_reason", instance.exclusion_reason),
        )
        return instance


class RaterQualitySerializer(serializers.Serializer[Any]):
    rater = RaterSerializer()
    judgments = serializers.IntegerField()
    seconds = serializers.FloatField(allow_null=True)
    left_share = serializers.FloatField(allow_null=True)
    reliability = serializers.FloatField(allow_null=True)
    side_bias = serializers.FloatField(allow_null=True)
    gold_right = serializers.IntegerField()
    gold_seen = serializers.IntegerField()
    repeats_same = serializers.IntegerField()
    repeats_seen = serializers.IntegerField()


class QualitySerializer(serializers.Serializer[Any]):
    alpha = serializers.FloatField(allow_null=True, help_text="Krippendorff's.")
    raters = RaterQualitySerializer(many=True)


class PromotedSerializer(serializers.Serializer[Any]):
    promoted = serializers.IntegerField()


class PairSerializer(serializers.ModelSerializer[Pair]):
    policy_a = _name()
    policy_b = _name()
    role = serializers.ChoiceField([Role.WORK, Role.GOLD, Role.PRACTICE])
    expected = serializers.ChoiceField(Verdict.values[:-1], allow_blank=True)

    class Meta:
        model = Pair
        read_only_fields = [
            *("id", "study", "seed", "priority", "ready", "taken"),
            *("episode_a", "start_a", "stop_a", "episode_b", "start_b", "stop_b"),
        ]
        fields = [
            *read_only_fields,
            *("policy_a", "policy_b", "role", "expected", "feedback", "withheld"),
        ]
        validators: list[Any] = []

    def update(self, instance: Pair, validated_data: dict[str, Any]) -> Pair:
        withheld = validated_data.pop("withheld", None)
        if validated_data:
            present = {name: getattr(instance, name) for name in ("role", "expected", "feedback")}
            curating.set_role(instance, **present | validated_data)
        if withheld is not None:
            curating.set_withheld(instance, withheld)
        return instance


class JudgmentSerializer(serializers.ModelSerializer[Judgment]):
    policy_a = _name()
    policy_b = _name()

    class Meta:
        model = Judgment
        fields = [
            *("id", "study", "rater", "pair", "policy_a", "policy_b", "seed", "role", "verdict"),
            *("swapped", "rubric", "reason", "moments", "seconds", "revision", "created_at"),
        ]
        read_only_fields = fields


class InvitationSerializer(serializers.ModelSerializer[Invitation]):
    study = _id_of(Study.objects.all())
    days = serializers.IntegerField(write_only=True, default=enrolling.INVITATION_DAYS)
    url = serializers.SerializerMethodField()

    class Meta:
        model = Invitation
        read_only_fields = ["expires_at"]
        fields = ["id", "study", "days", "url", "expires_at"]

    def get_url(self, invitation: Invitation) -> str:
        return invitation_url(self.context["request"], invitation)

    def create(self, validated_data: dict[str, Any]) -> Invitation:
        return enrolling.invite(**validated_data)


class ExampleSerializer(serializers.ModelSerializer[Example]):
    study = _id_of(Study.objects.all())
    episode = _id_of(Episode.objects.all())

    class Meta:
        model = Example
        fields = ["id", "study", "episode", "good", "note"]
        validators: list[Any] = []

    def create(self, validated_data: dict[str, Any]) -> Example:
        return curating.add_example(**validated_data)

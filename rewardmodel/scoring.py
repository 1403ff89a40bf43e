"""Scoring with a stored reward model."""

from collections.abc import Iterator, Sequence

from django.conf import settings

from agent.manifest import STARTER
from rewardmodel.cache import Report, cached_rows
from rewardmodel.ensemble import Scores
from rewardmodel.features import Encoder
from rewardmodel.models import EncoderKind, RewardModel
from rewardmodel.networks import WIDE, dinov2_encoder, motor_encoder
from rewardmodel.reward import Reward, load_ensemble
from trajectories.files import local_copy
from worlds.errors import UserError
from worlds.tasks import AGENT_SIZE, TASKS


def load_encoder(kind: str, world: str) -> Encoder:
    if kind == EncoderKind.STARTER:
        return motor_encoder(STARTER)
    if kind == EncoderKind.DINOV2:
        return dinov2_encoder(settings.DINOV2, AGENT_SIZE if world == "voxel" else WIDE)
    return Encoder()


def load_reward(model: RewardModel) -> Reward:
    encoder = load_encoder(model.encoder_kind, model.world)
    if encoder.name != model.encoder:
        raise UserError(f"{model} reads features that this version does not make. Train it again.")
    try:
        ensemble = load_ensemble(local_copy(model.weights))
    except FileNotFoundError as error:
        raise UserError(f"The weights of {model} are gone from storage.") from error
    spec = TASKS.get(model.task.name)
    return Reward(encoder, ensemble, spec.max_steps if spec else 0)


def episode_scores(
    model: RewardModel, episode_ids: Sequence[int], report: Report | None = None
) -> Iterator[Scores]:
    """In the order of the ids."""
    reward = load_reward(model)
    for _, steps, rows in cached_rows(reward.encoder, episode_ids, report):
        yield reward.score_rows(rows, steps)

"""Checkpoints on record as policies, and what to hand the agent to play one."""

import hashlib
from pathlib import Path

from django.core.files.uploadedfile import UploadedFile
from django.db import IntegrityError, transaction

from agent.eligibility import Player
from agent.manifest import STARTER, read_manifest
from agent.outside.registry import outside_policies
from jobs.models import Run
from trajectories.catalogue import clean_name
from trajectories.files import address, local_copy, scratch_file, stored
from trajectories.models import Policy
from trajectories.outside import outside_policy_of
from worlds.errors import UserError


def check_new_name(name: str) -> str:
    """The name, if a new policy may take it. Ask before training, not after."""
    name = clean_name(name, "policy")
    if Policy.objects.filter(name=name).exists() or name in outside_policies():
        raise _taken(name)
    return name


def register_checkpoint(
    name: str,
    path: Path,
    *,
    parent: Policy | None = None,
    run: Run | None = None,
    description: str = "",
) -> Policy:
    """Copy a checkpoint into storage as a new policy."""
    name, manifest = check_new_name(name), read_manifest(path)
    sha256 = digest_of(path)
    try:
        with stored(path, "checkpoints") as checkpoint, transaction.atomic():
            return Policy.objects.create(
                name=name,
                kind=Policy.Kind.LEARNED,
                world=manifest.world,
                description=description,
                checkpoint=checkpoint,
                sha256=sha256,
                parent=parent,
                run=run,
            )
    except IntegrityError:
        raise _taken(name) from None


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def register_upload(
    name: str, checkpoint: UploadedFile, parent: Policy | None = None, description: str = ""
) -> Policy:
    with scratch_file("upload.safetensors") as path:
        with path.open("wb") as file:
            file.writelines(checkpoint.chunks())
        return register_checkpoint(name, path, parent=parent, description=description)


def checkpoint_path(policy: Policy) -> Path:
    if policy.kind != Policy.Kind.LEARNED:
        raise UserError(f"The policy {policy.name!r} has no checkpoint: it is {policy.kind}.")
    try:
        return local_copy(policy.checkpoint) if policy.checkpoint else STARTER
    except FileNotFoundError:
        raise UserError(f"The checkpoint of {policy.name!r} is missing from storage.") from None


def checkpoint_address(policy: Policy) -> str:
    """For a result, which is read on other machines than the one that made it."""
    return address(policy.checkpoint) if policy.checkpoint else str(STARTER)


def player_of(policy: Policy) -> Player:
    """The `player` that agent.playing.play takes."""
    if policy.kind in (Policy.Kind.REGISTERED, Policy.Kind.EXTERNAL):
        return outside_policy_of(policy)
    return policy.name if policy.kind == Policy.Kind.SCRIPTED else checkpoint_path(policy)


def _taken(name: str) -> UserError:
    return UserError(f"There is already a policy named {name!r}. Choose another name.")

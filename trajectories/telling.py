"""Telling a policy what to do makes a child of it, so that the two are never rated as one."""

from collections.abc import Sequence
from dataclasses import replace

from agent.manifest import read_manifest
from trajectories.checkpoints import checkpoint_path, digest_of, register_checkpoint
from trajectories.files import scratch_file
from trajectories.models import MAX_NAME, Policy
from worlds.errors import UserError

_MARK = 8  # characters of the digest, where a name is too long or is taken


def tell_all(policies: Sequence[Policy], phrase: str) -> list[Policy]:
    """With each checkpoint told the phrase. The others are there to compare with."""
    if not any(policy.kind == Policy.Kind.LEARNED for policy in policies):
        raise UserError("Only a learned policy, such as starter, can be told what to do.")
    told = (tell(each, phrase) if each.kind == Policy.Kind.LEARNED else each for each in policies)
    return list(dict.fromkeys(told))


def tell(policy: Policy, phrase: str) -> Policy:
    """The same weights with the phrase in their manifest. Saying it again finds the same child."""
    from safetensors.numpy import load_file, save_file

    source = checkpoint_path(policy)
    manifest = read_manifest(source)
    if manifest.language is None:
        raise UserError(f"The policy {policy.name!r} has no text goals. Cloning adds them.")
    language = manifest.language.told(phrase)
    with scratch_file("told.safetensors") as path:
        save_file(load_file(source), path, replace(manifest, language=language).metadata())
        digest = digest_of(path)
        if same := Policy.objects.filter(sha256=digest).first():
            return same
        name = f"{policy.name}: {language.said}"
        if len(name) > MAX_NAME or Policy.objects.filter(name=name).exists():
            name = f"{name[: MAX_NAME - _MARK - 1]} {digest[:_MARK]}"
        description = f"{policy.name}, told “{language.said}”."
        return register_checkpoint(name, path, parent=policy, description=description)

"""Telling a policy what to do makes a child of it, so that the two are never rated as one."""

from collections.abc import Sequence
from dataclasses import replace

from agent.manifest import place_of
from agent.stored import Stored, read_agents, write_agents
from trajectories.checkpoints import checkpoint_path, digest_of, register_checkpoint
from trajectories.files import scratch_file
from trajectories.models import MAX_NAME, Policy
from worlds.errors import UserError

_MARK = 8  # characters of the digest, where a name is too long or is taken


def tell_all(policies: Sequence[Policy], phrase: str, task: str) -> list[Policy]:
    """With each checkpoint told the phrase. The others are there to compare with."""
    if not any(policy.kind == Policy.Kind.LEARNED for policy in policies):
        raise UserError("Only a learned policy, such as starter, can be told what to do.")
    told = (tell(p, phrase, task) if p.kind == Policy.Kind.LEARNED else p for p in policies)
    return list(dict.fromkeys(told))


def tell(policy: Policy, phrase: str, task: str) -> Policy:
    """The task's agent, with the phrase in its manifest. Saying it again finds the same child."""
    agents = read_agents(checkpoint_path(policy))
    manifest, tensors = agents[place_of(task, [agent.manifest for agent in agents])]
    if manifest.language is None:
        raise UserError(f"The policy {policy.name!r} has no text goals. Cloning adds them.")
    language = manifest.language.told(phrase)
    with scratch_file("told.safetensors") as path:
        write_agents([Stored(replace(manifest, language=language), tensors)], path)
        digest = digest_of(path)
        if same := Policy.objects.filter(sha256=digest).first():
            return same
        name = f"{policy.name}: {language.said}"
        if len(name) > MAX_NAME or Policy.objects.filter(name=name).exists():
            name = f"{name[: MAX_NAME - _MARK - 1]} {digest[:_MARK]}"
        description = f"{policy.name}, told “{language.said}”."
        return register_checkpoint(name, path, parent=policy, description=description)

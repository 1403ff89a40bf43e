"""Outside policies on record. Only their names are stored: what to run is never in the database."""

from agent.outside.registry import SETTING, OutsidePolicy, outside_policies
from trajectories.models import MAX_NAME, MAX_TEXT, Policy
from worlds.errors import UserError


def record_outside_policies() -> None:
    """Bring the records up to date with what this machine has registered."""
    registered = outside_policies()
    known = {policy.name: policy for policy in Policy.objects.filter(name__in=registered)}
    for name, outside in registered.items():
        if not 0 < len(name) <= MAX_NAME or not name.isprintable() or name != name.strip():
            raise UserError(f"The outside policy {name[:MAX_NAME]!r} needs a plainer name.")
        policy = known.get(name)
        if policy and policy.kind in (Policy.Kind.LEARNED, Policy.Kind.SCRIPTED):
            raise UserError(f"The name {name!r} is taken. Register the outside policy by another.")
        fields = {
            "kind": Policy.Kind.REGISTERED,
            "world": outside.worlds[0],
            "description": outside.description[:MAX_TEXT],
        }
        if policy is None or any(getattr(policy, key) != value for key, value in fields.items()):
            Policy.objects.update_or_create(name=name, defaults=fields)


def outside_policy_of(policy: Policy) -> OutsidePolicy:
    if outside := outside_policies().get(policy.name):
        return outside
    if policy.kind == Policy.Kind.REGISTERED:
        raise UserError(
            f"The policy {policy.name!r} is not registered on this machine. Install its package, "
            f"or list it in the file that {SETTING} names."
        )
    raise UserError(
        f"The policy {policy.name!r} played elsewhere and cannot be rolled out here. "
        "Import its episodes instead."
    )

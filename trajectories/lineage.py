"""The family tree of policies."""

from collections import defaultdict

from trajectories.models import Policy


def family_tree(of: Policy | None = None) -> list[tuple[int, Policy]]:
    """(generation, policy), each followed by its descendants: of everybody, or of one's family."""
    policies = Policy.objects.in_bulk()
    children = defaultdict(list)
    for policy in reversed(policies.values()):
        children[policy.parent_id].append(policy)
    while of and of.parent_id:
        of = policies[of.parent_id]
    rows, unvisited = [], [(0, founder) for founder in ([of] if of else children[None])]
    while unvisited:
        generation, policy = unvisited.pop()
        rows.append((generation, policy))
        unvisited += [(generation + 1, child) for child in children[policy.pk]]
    return rows

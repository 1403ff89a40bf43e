"""Who may play what, and where. Safe to import in the web process."""

from pathlib import Path

from agent.manifest import read_manifest
from agent.outside.registry import OutsidePolicy
from agent.outside.team import members_of
from worlds.errors import UserError

# "teacher", "coach", "random", a checkpoint's path, or somebody else's policy.
Player = str | Path | OutsidePolicy


def check_can_play(
    player: Player, task: str, world: str, *, any_world: bool = False, name: str = ""
) -> None:
    """Refuse before anything is started. `name` is the policy's, for the message."""
    if isinstance(player, str):
        if player != "random" and world != "voxel":
            raise UserError(
                f"The {player} reads the voxel world's state and cannot play in {world}."
            )
        return
    policy = f"The policy {name or player.name!r}"
    if isinstance(player, Path):
        manifest = read_manifest(player, task)
        if task not in manifest.tasks:
            raise UserError(f"{policy} was not trained on {task}.")
        members_of(manifest)
        made_for: tuple[str, ...] = (manifest.world,)
    else:
        made_for = player.worlds
    if world not in made_for and not any_world:
        raise UserError(
            f"{policy} was made for {made_for[0]}, not {world}. To play it there all the same, "
            "allow any world (--any-world)."
        )

"""How the camera turned and which way it travelled, from optical flow on a grid.

Vectors are in the camera's frame: to the right, down and ahead.
"""

from typing import NamedTuple

import numpy as np

_TURN_TOLERANCES = (1.0, 0.5, 0.25)  # degrees; a cell that is further off counts for little
# The hand pulls on the fit until the tolerance is fine, so most steps are taken there.
_JOINT_TOLERANCES = (0.5, 0.3, 0.2, 0.15, *[0.1] * 8)
_DAMPING = 1e-5  # with no parallax the heading is anyone's guess, and must not swing


class Egomotion(NamedTuple):
    turn: np.ndarray  # [steps, 3]: degrees down, to the right and of roll
    heading: np.ndarray  # [steps, 3], of unit length
    rays: np.ndarray  # [steps, cells, 3], halfway through the step
    parallax: np.ndarray  # [steps, cells, 3]: degrees that each ray moved, the turn aside


def egomotion(spots: np.ndarray, flow: np.ndarray, trust: np.ndarray) -> Egomotion:
    """Of spots [cells, 2] that moved by flow [steps, cells, 2], both in focal lengths."""
    before, after = _rays(spots), _rays(spots + flow)
    # By Cayley's formula, a rotation moves a ray by exactly (its mean position) x (one vector).
    rays, moved = (before + after) / 2, np.degrees(after - before)
    spin = _turn_alone(rays, moved, trust)
    parallax = moved - np.cross(rays, spin)
    planes = np.cross(rays, _unit(parallax, 0.5))  # each holds the heading
    heading = np.linalg.eigh((planes * trust[..., None]).mT @ planes).eigenvectors[:, None, :, 0]

    # Rising looks much like tilting, until both are fitted at once: parallax must point away
    # from the heading, whatever the depth. These are steps of Gauss-Newton on what does not.
    for tolerance in _JOINT_TOLERANCES:
        normals = np.cross(heading, rays)
        lengths = np.sqrt(_dot(normals, normals) + 0.01)
        normals /= lengths
        astray = _dot(normals, parallax)
        by_heading = (np.cross(rays, parallax) - astray * np.cross(rays, normals)) / lengths
        slopes = np.concatenate([np.cross(rays, normals), by_heading], axis=-1)
        weighted = slopes * trust[..., None] / (1 + (astray / tolerance) ** 2)
        curvature = weighted.mT @ slopes + _DAMPING * len(spots) * np.eye(6, dtype="f4")
        curvature[:, 3:, 3:] += len(spots) * heading.mT @ heading  # its length is not free
        change = np.linalg.solve(curvature, weighted.mT @ astray).mT
        spin, heading = spin - change[..., :3], _unit(heading - change[..., 3:])
        parallax = moved - np.cross(rays, spin)
    towards = (_dot(_unit(parallax, 0.5), heading) * trust[..., None]).sum(axis=1, keepdims=True)
    heading = np.where(towards > 0, -heading, heading)
    return Egomotion(spin[:, 0] * np.array([-1, 1, 1], "f4"), heading[:, 0], rays, parallax)


def _turn_alone(rays: np.ndarray, moved: np.ndarray, trust: np.ndarray) -> np.ndarray:
    """The spin [steps, 1, 3] that most cells agree on. Far things move by it alone."""
    twists, weights = np.cross(moved, rays), trust[..., None]
    for tolerance in _TURN_TOLERANCES:
        spread = (rays * weights).mT @ rays
        inertia = np.trace(spread, axis1=1, axis2=2)[:, None, None] * np.eye(3, dtype="f4") - spread
        spin: np.ndarray = np.linalg.solve(inertia, twists.mT @ weights).mT
        left = moved - np.cross(rays, spin)
        weights = trust[..., None] / (1 + _dot(left, left) / tolerance**2)
    return spin


def _rays(spots: np.ndarray) -> np.ndarray:
    return _unit(np.concatenate([spots, np.ones_like(spots[..., :1])], axis=-1))


def _unit(vectors: np.ndarray, floor: float = 0.0) -> np.ndarray:
    """Those shorter than about `floor` stay short."""
    units: np.ndarray = vectors / np.sqrt(_dot(vectors, vectors) + floor**2)
    return units


def _dot(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    products: np.ndarray = np.einsum("...i,...i->...", first, second)[..., None]
    return products

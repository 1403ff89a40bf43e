"""How the world's kernels are compiled, and where the result is kept."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs

Function = TypeVar("Function", bound=Callable[..., Any])

# numba checks only a kernel's own file, and would serve stale code after a change to a table or a
# function that the kernel uses. So the cache folder is named after all of the world's source.
_PARTS = ("actions.py", "voxel/**/*.py", "coaches/find_cave.py")
_FILES = sorted(path for part in _PARTS for path in Path(__file__).parents[1].glob(part))
_SOURCE = b"".join(path.read_bytes() for path in _FILES)
_CACHE = platformdirs.user_cache_path("basalt-arena") / hashlib.sha256(_SOURCE).hexdigest()[:16]


def _compiled(function: Function, nogil: bool) -> Function:
    """No fast math: the same seed and actions must give the same frames on every processor."""
    config: Any = numba.config
    elsewhere, config.CACHE_DIR = config.CACHE_DIR, str(_CACHE)
    try:
        return cast(Function, numba.njit(function, cache=True, nogil=nogil, error_model="numpy"))
    finally:
        config.CACHE_DIR = elsewhere


def kernel(function: Function) -> Function:
    """It runs without the GIL, so that heartbeats and other worlds go on beside it."""
    return _compiled(function, nogil=True)


def brief_kernel(function: Function) -> Function:
    """It keeps the GIL, which takes longer to get back than this takes to run."""
    return _compiled(function, nogil=False)


def inline(function: Function) -> Function:
    """A small function that only kernels call."""
    options: Any = {"forceinline": True, "no_cpython_wrapper": True, "error_model": "numpy"}
    return cast(Function, numba.njit(function, **options))

"""A train and test split of judgments that share no episode, seed or recording."""

from collections.abc import Hashable, Iterable
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from raters.statistics.comparisons import encode

TEST_SHARE = 0.2


def held_out(sides: Iterable[tuple[Hashable, Hashable]]) -> NDArray[np.bool_]:
    """Which judgments are for testing, given what each one's two clips were cut from.

    Judgments that are linked through a shared source, however indirectly, stay together. If all
    are linked, none is held out.
    """
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    sources = [source for both in sides for source in both]
    left, right = encode(sources).reshape(-1, 2).T
    size = max(left.max(), right.max()) + 1
    links = coo_array((np.ones(len(left)), (left, right)), shape=(size, size))
    group = connected_components(links, directed=False)[1][left]
    _, first, sizes = np.unique(group, return_index=True, return_counts=True)
    test = np.zeros(len(sizes), bool)
    room = TEST_SHARE * len(group)
    # In an order that looks random and is the same in every export.
    for index in np.argsort([crc32(repr(sources[2 * row]).encode()) for row in first]):
        if sizes[index] < min(2 * room, len(group) / 2):
            test[index] = True
            room -= sizes[index]
    return test[group]

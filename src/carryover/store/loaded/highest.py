"""Picking the highest of many scores."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# So few are sorted sooner than the steps below can be begun.
_SORTED = 512
_THINNED, _MARGIN = 61, 8


def highest(values: NDArray[Any], count: int) -> NDArray[np.int64]:
    """The places of the `count` highest values, ascending. Of equal values, the later win."""
    if count >= len(values):
        return np.arange(len(values))
    if len(values) <= _SORTED:
        return np.sort(values.argsort(kind="stable")[-count:])
    # A floor that is read from a thin slice nearly always spares partitioning them all.
    step = min(len(values) // (4 * count), _THINNED) | 1
    thin = values[::step]
    likely = min(count // step * 5 // 4 + _MARGIN, len(thin))
    places = np.flatnonzero(values >= np.partition(thin, -likely)[-likely])
    if len(places) < count:
        places = np.arange(len(values))
    above = values[places]
    floor = np.partition(above, -count)[-count]
    chosen = above > floor
    chosen[np.flatnonzero(above == floor)[np.count_nonzero(chosen) - count :]] = True
    return places.compress(chosen)

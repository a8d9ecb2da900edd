"""Picking the highest of many scores."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# So few are sorted sooner than the steps below can be begun.
_SORTED = 512


def highest(values: NDArray[Any], count: int) -> NDArray[np.int64]:
    """The places of the `count` highest values, ascending. Of equal values, the later win."""
    if count >= len(values):
        return np.arange(len(values))
    if len(values) <= _SORTED:
        return np.sort(values.argsort(kind="stable")[-count:])
    # A floor that is read from a thin slice spares partitioning them all.
    thin = values[:: int((len(values) / count) ** 0.5)]
    places = np.flatnonzero(values >= np.partition(thin, -count)[-count])
    above = values[places]
    floor = np.partition(above, -count)[-count]
    chosen = above > floor
    chosen[np.flatnonzero(above == floor)[np.count_nonzero(chosen) - count :]] = True
    return places.compress(chosen)

"""Texts' keys, and rows, as ascending arrays."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

Keys = NDArray[np.int64]


def ascending(keys: Iterable[int]) -> Keys:
    return np.sort(np.fromiter(keys, np.int64))


def among(values: NDArray[np.integer], ordered: NDArray[np.integer]) -> NDArray[np.bool_]:
    if not len(ordered):
        return np.zeros(len(values), bool)
    found: NDArray[np.bool_] = ordered.take(ordered.searchsorted(values), mode="clip") == values
    return found


def places_of(values: NDArray[np.integer], ordered: NDArray[np.integer]) -> Keys:
    """Where in `ordered` those of the values are that it has. They ascend too."""
    if len(ordered) < len(values):
        return among(ordered, values).nonzero()[0]
    places = ordered.searchsorted(values)
    found: Keys = places[ordered.take(places, mode="clip") == values]
    return found

"""Texts' keys, and rows, as ascending arrays."""

import numpy as np
from numpy.typing import NDArray

Keys = NDArray[np.int64]


def among(values: NDArray[np.integer], ascending: NDArray[np.integer]) -> NDArray[np.bool_]:
    if not len(ascending):
        return np.zeros(len(values), bool)
    found: NDArray[np.bool_] = ascending.take(ascending.searchsorted(values), mode="clip") == values
    return found


def places_of(values: NDArray[np.integer], ascending: NDArray[np.integer]) -> Keys:
    """Where in `ascending` those of the values are that it has. They ascend too."""
    if len(ascending) < len(values):
        return among(ascending, values).nonzero()[0]
    places = ascending.searchsorted(values)
    found: Keys = places[ascending.take(places, mode="clip") == values]
    return found

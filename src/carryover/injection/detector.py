"""How much a prompt sounds like something that will last: a linear model on the embedder.

`python -m benchmarks.conversations.fit_detector` makes the weights. It is right too seldom to save
anything, and often enough to know when to ask the agent.
"""

import json
import math
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from carryover.search.models import Embedder

WEIGHTS_FILE = Path(__file__).with_suffix(".json")


class Detector(NamedTuple):
    weights: list[float]
    # The scores from which a prompt is asked about: in any case, and if it was said before.
    likely: float
    possible: float

    def score(self, features: NDArray[np.float64]) -> float:
        return float(features @ self.weights)


@cache
def shipped() -> Detector:
    return Detector(**json.loads(WEIGHTS_FILE.read_bytes()))


def features_of(embedder: Embedder, prompt: str) -> NDArray[np.float64] | None:
    """None for any model but the one that the weights were fitted on."""
    manner = embedder.embed_manner(prompt)
    return None if manner is None else np.append(manner, math.log1p(len(prompt.encode())))

"""Compares a question's meaning with the stored vectors. Only this part of ranking needs numpy."""

import math
import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from carryover.model.filters import EntryFilter
from carryover.search.evidence import Closeness
from carryover.search.models import Embedder
from carryover.search.question import Question
from carryover.search.text import fold
from carryover.search.weights import Weights
from carryover.store.engine import VectorIndex

Floats = NDArray[np.float32]

# What a stop word or a marker counts for in a question's vector, beside 1 for the rarest word.
_FILLER_WEIGHT = 0.3
# What a store's entries have in common is half believed at this many entries.
_HALF_TRUSTED_AT = 100
# The spread of unrelated texts' cosines, and the number of entries that this guess is worth.
_USUAL_SPREAD, _USUAL_SPREAD_WORTH = 0.07, 3
_SOLVER_STEPS = 4

_UNRELATED = (
    "Where do the spare keys hang?",
    "Compile the firmware for the older board.",
    "Her aunt grows tomatoes on the roof.",
    "Invoices are due within thirty days.",
    "The query timed out after the upgrade.",
    "Which train reaches the coast first?",
)


class Meaning:
    """One question, aimed at the entries that pass one filter."""

    def __init__(
        self,
        question: Question,
        embedder: Embedder,
        model: str,
        index: VectorIndex,
        where: EntryFilter,
        weights: Weights,
    ) -> None:
        self._model, self._index = model, index
        sample = index.sample(model, where)
        tokens, places = embedder.embed_tokens(question.text)
        pooled = _token_weights(question, places) @ tokens if weights.rare_words else tokens.sum(0)
        self._vector = self._aim = _unit(pooled)
        self._mean, self._spread = 0.0, _USUAL_SPREAD
        if len(sample):
            self._aim = _unit(_distinctive(self._vector, sample, weights.common_ground))
            self._mean, self._spread = _mean_and_spread(sample @ self._aim)

    def nearest(self, where: EntryFilter, limit: int) -> dict[int, float]:
        """The closest texts, each with its standing."""
        matches = self._index.nearest(self._model, self._aim, where, limit)
        return {text: (cosine - self._mean) / self._spread for text, cosine in matches}

    def measure(self, texts: Sequence[int]) -> dict[int, Closeness]:
        """How close each text's closest passage is. Texts that have no vector are left out."""
        owners, vectors = self._index.passages(self._model, texts)
        if not owners:
            return {}
        standings = ((vectors @ self._aim - self._mean) / self._spread).tolist()
        cosines = (vectors @ self._vector).tolist()
        closest: dict[int, Closeness] = {}
        first_rows: dict[int, int] = {}
        for row, text in enumerate(owners):
            passage = row - first_rows.setdefault(text, row)
            if not passage or standings[row] > closest[text].standing:
                closest[text] = Closeness(standings[row], cosines[row], passage)
        return closest


def cosine_of_unrelated(embedder: Embedder) -> float:
    """What a model gives to texts with nothing in common: 0 for some models, 0.7 for others."""
    cosines = embedder.embed_queries(_UNRELATED) @ embedder.embed_passages(_UNRELATED).T
    return float(cosines[~np.eye(len(_UNRELATED), dtype=bool)].mean())


def _token_weights(question: Question, places: Sequence[tuple[int, int]]) -> Floats:
    """Rare words say most about which entry is meant, and a model can't know which are rare."""
    rarity = {
        piece.lower(): max(question.rarity[term] for term in word.parts) / question.rarest
        for word in question.words
        for piece in re.findall(r"[^\W_]+", word.written)
    }
    by_character = np.full(len(question.text) + 1, _FILLER_WEIGHT, np.float32)
    for found in re.finditer(r"[^\W_]+", question.text):
        by_character[found.start() + 1 : found.end() + 1] = rarity.get(
            fold(found[0]).lower(), _FILLER_WEIGHT
        )
    return by_character[[min(end, len(question.text)) for _, end in places]]


def _distinctive(vector: Floats, sample: Floats, strength: float) -> Floats:
    """The vector, less what most entries share: the project's jargon, or who is speaking.

    It subtracts the sample's mean and damps the directions in which the sample varies most, by
    solving (I + kC) x = vector - mean for its covariance C. Conjugate gradients get there in a few
    steps without forming C.
    """
    if not strength:
        return vector
    trust = len(sample) / (len(sample) + _HALF_TRUSTED_AT)
    share = np.full(len(sample), 1 / len(sample), np.float32)
    mean = share @ sample
    variance = max(1 - float(mean @ mean), 1e-3) / len(vector)
    damping = trust * strength / variance
    residual = direction = vector - trust * mean
    solution = np.zeros_like(vector)
    for _ in range(_SOLVER_STEPS):
        remaining = float(residual @ residual)
        if remaining < 1e-10:
            break
        along = sample @ direction
        image = direction + damping * (((along - along @ share) * share) @ sample)
        step = remaining / float(direction @ image)
        solution, residual = solution + step * direction, residual - step * image
        direction = residual + float(residual @ residual) / remaining * direction
    return solution


def _mean_and_spread(cosines: Floats) -> tuple[float, float]:
    mean = float(cosines.sum()) / len(cosines)
    deviations = cosines - mean
    seen, guessed = float(deviations @ deviations), _USUAL_SPREAD_WORTH * _USUAL_SPREAD**2
    return mean, ((seen + guessed) / (len(cosines) + _USUAL_SPREAD_WORTH)) ** 0.5


def _unit(vector: Floats) -> Floats:
    return vector / max(math.sqrt(vector @ vector), 1e-12)

"""Compares a question's meaning with the stored vectors. Only this part of ranking needs numpy."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from carryover.model.filters import EntryFilter
from carryover.search.evidence import Closeness
from carryover.search.models import Embedder
from carryover.search.question_vectors import QuestionVectors, unit
from carryover.search.weights import Weights
from carryover.store.engine import VectorIndex

Floats = NDArray[np.float32]

# What a store's entries have in common is half believed at this many entries.
_HALF_TRUSTED_AT = 100
# The spread of unrelated texts' cosines, and the number of entries that this guess is worth.
_USUAL_SPREAD, _USUAL_SPREAD_WORTH = 0.07, 3
_SOLVER_STEPS = 4
# One word's standing counts only up to this, so a text that has something for every word wins.
_ENOUGH_FOR_A_WORD = 3
# Among many entries of one pattern, any other is far below average. That must not bury its words.
_LOWEST_STANDING = -1.0

_UNRELATED = (
    "Where do the spare keys hang?",
    "Compile the firmware for the older board.",
    "Her aunt grows tomatoes on the roof.",
    "Invoices are due within thirty days.",
    "The query timed out after the upgrade.",
    "Which train reaches the coast first?",
)


class Meaning:
    """One question, aimed at the entries that pass one filter, of which it is given a sample.

    A text's standing is how far it is above the average entry, in standard deviations.
    """

    def __init__(
        self,
        question: QuestionVectors,
        sample: Floats,
        model: str,
        index: VectorIndex,
        weights: Weights,
    ) -> None:
        self._model, self._index, self._by_word = model, index, weights.each_word
        self._plain, self._words, self._shares = question
        if not len(sample):
            sample = self._plain[:0]
        trust = len(sample) / (len(sample) + _HALF_TRUSTED_AT)
        mean = np.full(len(sample), 1 / max(len(sample), 1), np.float32) @ sample
        self._centre = trust * mean
        self._reach = math.sqrt(max(1 - float((2 * mean - self._centre) @ self._centre), 0))
        aims = self._plain - self._centre
        aims[0] = _distinctive(aims[0], sample, mean, trust * weights.common_ground)
        self._aims = unit(aims)
        self._means = self._aims @ mean
        # An aim at a time, as a product of two matrices would set other threads spinning.
        self._spreads = _spreads((sample @ self._aims[:, :, None])[:, :, 0].T - self._means)
        # For each measured text: the vectors read with it, and its first and its closest of them.
        self._rows: dict[int, tuple[Floats, int, int]] = {}

    def nearest(self, where: EntryFilter, limit: int) -> list[int]:
        return [text for text, _ in self._index.nearest(self._model, self._aims[0], where, limit)]

    def measure(self, texts: Sequence[int]) -> dict[int, float]:
        """The standing of each text's closest passage. Texts that have no vector are left out."""
        owners, vectors = self._index.passages(self._model, texts)
        if not owners:
            return {}
        each = (vectors @ self._aims.T - self._means) / self._spreads
        standings = each[:, 0]
        if len(self._shares):
            by_word = np.minimum(each[:, 1:], _ENOUGH_FOR_A_WORD) @ self._shares
            standings = (1 - self._by_word) * standings + self._by_word * by_word
        found: dict[int, float] = {}
        first = 0
        for row, (text, standing) in enumerate(zip(owners, standings.tolist(), strict=True)):
            if text not in found:
                first = row
            elif standing <= found[text]:
                continue
            found[text], self._rows[text] = standing, (vectors, first, row)
        return found | {text: _LOWEST_STANDING for text in found if found[text] < _LOWEST_STANDING}

    def measure_together(self, groups: Sequence[Mapping[int, float]]) -> list[float]:
        """The standing of each group of measured texts, mixed in the proportions given."""
        known = list(self._rows.keys() & {text for group in groups for text in group})
        columns = {text: column for column, text in enumerate(known)}
        mixes = np.zeros((len(groups), len(known)), np.float32)
        for row, group in enumerate(groups):
            for text in group.keys() & columns.keys():
                mixes[row, columns[text]] = group[text]
        vectors = np.array([self._vector(text) for text in known]).reshape(-1, len(self._centre))
        mixed = self._centre + self._reach * unit(mixes @ (vectors - self._centre))
        standings = (mixed @ self._aims[0] - self._means[0]) / self._spreads[0]
        return list(np.maximum(standings, _LOWEST_STANDING).tolist())

    def closeness(self, text: int) -> Closeness | None:
        if text not in self._rows:
            return None
        vectors, first, closest = self._rows[text]
        whole, *each = (self._plain @ vectors[closest]).tolist()
        return Closeness(whole, closest - first, dict(zip(self._words, each, strict=True)))

    def _vector(self, text: int) -> Floats:
        vectors, _, closest = self._rows[text]
        vector: Floats = vectors[closest]
        return vector


def cosine_of_unrelated(embedder: Embedder) -> float:
    """What a model gives to texts with nothing in common: 0 for some models, 0.7 for others."""
    cosines = embedder.embed_queries(_UNRELATED) @ embedder.embed_passages(_UNRELATED).T
    return float(cosines[~np.eye(len(_UNRELATED), dtype=bool)].mean())


def _distinctive(vector: Floats, sample: Floats, mean: Floats, strength: float) -> Floats:
    """The vector, less what most entries share: the project's jargon, or who is speaking.

    It damps the directions in which the sample varies most, by solving (I + kC) x = vector for its
    covariance C. Conjugate gradients get there in a few steps without forming C.
    """
    if not strength:
        return vector
    variance = max(1 - float(mean @ mean), 1e-3) / len(vector)
    damping = strength / variance / len(sample)
    residual = direction = vector
    solution, remaining = np.zeros_like(vector), float(vector @ vector)
    for _ in range(_SOLVER_STEPS):
        if remaining < 1e-10:
            break
        image: Floats = direction + damping * ((sample @ direction - mean @ direction) @ sample)
        step = remaining / float(direction @ image)
        solution += step * direction
        residual = residual - step * image
        before, remaining = remaining, float(residual @ residual)
        direction = residual + remaining / before * direction
    return solution


def _spreads(deviations: Floats) -> Floats:
    """Each column's standard deviation, which with few rows is mostly a guess."""
    seen = np.einsum("ij,ij->j", deviations, deviations)
    guessed = _USUAL_SPREAD_WORTH * _USUAL_SPREAD**2
    spreads: Floats = np.sqrt((seen + guessed) / (len(deviations) + _USUAL_SPREAD_WORTH))
    return spreads

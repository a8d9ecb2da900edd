"""What the search of a large store misses, beside an exact search of the same vectors."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from typing import Any
from unittest.mock import patch

import numpy as np

from benchmarks.distinct_texts import distinct_vectors
from benchmarks.large_stores import store_of
from benchmarks.ours import store_home
from benchmarks.part import Figures, Inputs, table
from benchmarks.places import CACHE
from benchmarks.scale import SIZES
from carryover.entries.context import open_context
from carryover.model.filters import EntryFilter
from carryover.search.models import Models
from carryover.store.loaded import matrix, scan
from carryover.system.config import load_config

_DISTINCT, _ASKED = 100_000, 500
# A recall takes this many candidates by meaning. The exact best 10 should be among them.
_TAKEN, _WANTED = 24, 10


def measure(given: Inputs) -> dict[str, Any]:
    models = Models(load_config(CACHE, models="default"))
    return {"Distinct sentences": _distinct(models), **_copies(given, models)}


def tables(figures: Figures) -> dict[str, str]:
    cells = ("{vectors:,}", "{best:.3f}", "{wanted:.3f}", "{lost:.4f}")
    rows = [[name, *(cell.format_map(row) for cell in cells)] for name, row in figures.items()]
    header = ["", "Vectors", "Best found", f"Best {_WANTED} found", "Cosine lost, mean"]
    return {"table": table(header, rows)}


def _distinct(models: Models) -> dict[str, float]:
    """Too few for five bits, so they are treated as a million are, share for share."""
    questions, vectors = np.split(distinct_vectors(models, _DISTINCT), [_ASKED])
    with patch.object(matrix, "MOST_AS_BYTES", 8192), patch.object(scan, "_AT_LEAST", 0):
        block = matrix.pack(range(1, len(vectors) + 1), vectors)
        held = matrix.Matrix.empty(vectors.shape[1]).extended([block], len(vectors))
        found = [scan.Scan(held, question).best(_TAKEN) for question in questions]
    true = []
    for question, ours in zip(questions, found, strict=True):
        cosines = vectors @ question
        best = (np.argpartition(cosines, -_WANTED)[-_WANTED:] + 1).tolist()
        true.append({text: float(cosines[text - 1]) for text in (*ours, *best)})
    return _compared(found, true) | {"vectors": len(vectors)}


def _copies(given: Inputs, models: Models) -> dict[str, dict[str, float]]:
    folder, figures = store_of(SIZES[-1], given.workload), {}
    questions = models.embedder().embed_queries(given.workload.questions)
    context = open_context(load_config(store_home(folder), {}), folder)
    with closing(context.store), context.read() as work:
        tx, model = work.tx, models.identity
        topic = min(tx.topics.all(), key=lambda topic: topic.name)
        filters = {
            "The largest store": EntryFilter(),
            "One topic of it": EntryFilter(topics=[topic.id]),
        }
        found = {
            name: [dict(tx.vectors.nearest(model, each, where, _TAKEN)) for each in questions]
            for name, where in filters.items()
        }
    context = open_context(load_config(store_home(folder), {}), folder)
    # Kept as bytes, the same vectors are scanned exactly.
    with (
        closing(context.store),
        context.read() as work,
        patch.object(matrix, "MOST_AS_BYTES", 2**62),
    ):
        for name, where in filters.items():
            index = work.tx.vectors
            best = [dict(index.nearest(model, each, where, _WANTED)) for each in questions]
            true = [
                dict(zip(texts, (vectors @ question).tolist(), strict=True))
                for question, ours, theirs in zip(questions, found[name], best, strict=True)
                for texts, vectors in [index.passages(model, sorted({*ours, *theirs}))]
            ]
            figures[name] = _compared(found[name], true) | {"vectors": work.tx.entries.count(where)}
    return figures


def _compared(
    found: Sequence[Mapping[int, float]], true: Sequence[Mapping[int, float]]
) -> dict[str, float]:
    """For each question, `true` has the exact cosines of what was found and of the exact best."""
    scores = []
    for ours, cosines in zip(found, true, strict=True):
        best = sorted(cosines, key=cosines.get, reverse=True)[:_WANTED]
        ours_best = sorted(map(cosines.get, ours), reverse=True)[:_WANTED]
        lost = np.mean([cosines[text] for text in best]) - np.mean(ours_best)
        scores.append((best[0] in ours, np.mean([text in ours for text in best]), lost))
    return dict(zip(("best", "wanted", "lost"), np.mean(scores, axis=0).tolist(), strict=True))

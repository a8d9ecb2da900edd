"""Finds the entries that answer a question, by keywords and by meaning."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Literal, NamedTuple

from carryover.domain.filters import EntryFilter
from carryover.domain.records import Entry
from carryover.search.models import Models
from carryover.search.text import index_terms, query_terms
from carryover.store.indexes import Match
from carryover.store.transaction import Transaction

Effort = Literal["best", "fast"]
Mode = Literal["hybrid", "keyword"]
STRONG = 0.5


class Hit(NamedTuple):
    entry: Entry
    # Orders the hits of one search, and means nothing outside it.
    score: float
    # From 0 to 1, and comparable between searches: how likely it is to answer the question.
    confidence: float
    why: str

    @property
    def strong(self) -> bool:
        return self.confidence >= STRONG


class Found(NamedTuple):
    hits: list[Hit]
    mode: Mode
    has_more: bool


class Neighbour(NamedTuple):
    entry: Entry
    # The cosine, or None where no model took part.
    similarity: float | None


class Searcher:
    """Thread-safe. With no model it searches by keyword, on the standard library alone."""

    def __init__(self, models: Models) -> None:
        self.models = models

    def search(
        self,
        tx: Transaction,
        queries: Sequence[str],
        where: EntryFilter,
        *,
        limit: int,
        effort: Effort,
        now: datetime,
    ) -> Found:
        """The best entries for a question, of which `queries` are phrasings."""
        scores: dict[int, float] = defaultdict(float)
        cosines: dict[int, float] = {}
        for query in queries:
            for text, score in tx.keywords.search(query_terms(query), where, 100):
                scores[text] += score
            for text, cosine in self._closest(tx, query, where, 100):
                scores[text] += 25 * cosine
                cosines[text] = max(cosine, cosines.get(text, 0))
        best = sorted(scores, key=scores.__getitem__, reverse=True)[:limit]
        entries = tx.entries.by_text(best, where)
        terms = query_terms(queries[0])
        hits = []
        for text in best:
            held = set(index_terms(entries[text].content))
            shared = [term for term in terms if term in held]
            confidence = max(len(shared) / max(len(terms), 1), min(1.5 * cosines.get(text, 0), 1))
            hits.append(Hit(entries[text], scores[text], confidence, ", ".join(shared)))
        return Found(hits, "hybrid" if self.models.embedder() else "keyword", len(scores) > limit)

    def nearest(
        self, tx: Transaction, text: str, where: EntryFilter, limit: int
    ) -> list[Neighbour]:
        """The entries that look most like a text, closest first."""
        close = self._closest(tx, text, where, limit)
        matches = close or tx.keywords.search(query_terms(text)[:32], where, limit)
        entries = tx.entries.by_text([match.text for match in matches], where)
        return [Neighbour(entries[key], score if close else None) for key, score in matches]

    def prepare(self, texts: Sequence[str]) -> None:
        """Does now the model's work on texts that are about to be compared and stored."""
        if embedder := self.models.embedder():
            embedder.embed_passages(texts)

    def _closest(self, tx: Transaction, text: str, where: EntryFilter, limit: int) -> list[Match]:
        embedder, model = self.models.embedder(), self.models.identity
        if not embedder or not model:
            return []
        return tx.vectors.nearest(model, embedder.embed_passages([text])[0], where, limit)

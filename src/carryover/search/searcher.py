"""Finds the entries that answer a question, by keywords and by meaning.

`ranking` scores candidates from the indexes, `reading` looks closely at the best few, any reranker
has its say, and `confidence` judges each. docs/search.md explains the parts.
"""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Literal, NamedTuple

from carryover.model.errors import ModelUnavailable
from carryover.model.filters import EVERY_ENTRY, EntryFilter
from carryover.model.records import Entry
from carryover.model.retrieved import Results, Retrieved
from carryover.search.confidence import Calibration, Judge, calibration_of
from carryover.search.evidence import Candidate
from carryover.search.models import Models
from carryover.search.models.catalog import MS_MARCO
from carryover.search.passages import first_passage
from carryover.search.question import Question, counts_commits, read_question
from carryover.search.ranking import Ranking, keyword_matches
from carryover.search.reading import Reading, read
from carryover.search.weights import Weights
from carryover.store.engine import Match
from carryover.store.transaction import Transaction

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from carryover.search.meaning import Meaning

Effort = Literal["best", "fast"]
# A score, its text, and the ranking that gave it.
_Scored = tuple[float, int, Ranking]

# The reranker reads half as many rows again as are wanted, within these bounds.
_RERANKED_AT_LEAST, _RERANKED_AT_MOST = 10, 20
# Its time follows the text read, so long rows mean fewer, down to this many.
_CHARS_PER_RERANKED, _LONG_ROWS_RERANKED = 240, 4
# Below this logit the reranker sees no relevance at all, and its order is noise.
_IRRELEVANT = -8.0
_RERANKED_QUESTION_CHARS = 400
_SURE_KEYWORD_MATCHES = 3
_VECTORS_KEPT = 512


class Neighbour(NamedTuple):
    entry: Entry
    # The cosine as the default model would give it, or None where no model took part.
    similarity: float | None


class Searcher:
    """Thread-safe. With no model it searches by keyword, on the standard library alone."""

    def __init__(self, models: Models) -> None:
        self.models = models
        self.weights = Weights()
        self._calibration: Calibration | None = None
        self._vector = lru_cache(_VECTORS_KEPT)(self._embed)

    def search(
        self,
        tx: Transaction,
        queries: Sequence[str],
        where: EntryFilter,
        *,
        limit: int,
        effort: Effort,
        now: datetime,
    ) -> Results:
        """The best entries for a question, of which `queries` are phrasings."""
        self.anticipate(queries[0])
        rankings = [self._ranking(tx, q, where, limit + 1, now) for q in dict.fromkeys(queries)]
        by_meaning = any(ranking.by_meaning for ranking in rankings)
        reranking = effort == "best" and by_meaning and self.models.choice.reranker is not None
        scored = _fused(rankings, limit + 1)
        depth = min(max(limit * 3 // 2, _RERANKED_AT_LEAST), _RERANKED_AT_MOST)
        shortlist = _shortlist(scored, max(limit, depth) if reranking else limit)
        entries = tx.passing(where).entries([candidate.text for candidate, _ in shortlist])
        readings = [read(entries[found.text], found, ranking) for found, ranking in shortlist]
        if reranking:
            readings = self._reranked(readings, depth)
        hits = self._hits(_by_score(readings)[:limit])
        return Results(hits, len(scored) > limit, by_meaning)

    def nearest(
        self, tx: Transaction, text: str, where: EntryFilter, limit: int, tags: Sequence[str] = ()
    ) -> list[Neighbour]:
        """The entries that look most like a text, closest first."""
        close = self._closest(tx, first_passage(text, tags), where, limit)
        matches = close or tx.keywords.search(
            read_question(text, tx.keywords, where).terms, where, limit
        )
        entries = tx.passing(where).entries([match.text for match in matches])
        return [
            Neighbour(entries[key], self._scaled(score) if close else None)
            for key, score in matches
        ]

    def closeness(
        self, tx: Transaction, texts: Sequence[str], entries: Sequence[Entry]
    ) -> list[list[float | None]]:
        """Each short text's similarity to the start of each entry, if that has its vector yet."""
        ids = [entry.id for entry in entries]
        if texts and self.models.embedder() and (model := self.models.identity):
            keys = tx.entries.text_keys(EVERY_ENTRY._replace(ids=ids))
            owners, vectors = tx.vectors.passages(model, sorted(keys.values()))
            first = {one: vectors[owners.index(key)] for one, key in keys.items() if key in owners}
            with suppress(ModelUnavailable):
                return [
                    [self._scaled(float(v @ first[one])) if one in first else None for one in ids]
                    for v in map(self._vector, texts)
                ]
        return [[None] * len(ids) for _ in texts]

    def anticipate(self, query: str) -> None:
        """Has the model start on a question that is about to be searched for."""
        if embedder := self.models.embedder():
            embedder.begin_tokens(query)

    def prepare(self, passages: Sequence[str]) -> None:
        """Does the model's work on what is about to be stored, before the store is locked.

        One passage is only begun: the write has as much to do before it needs the vector.
        """
        embedder = self.models.embedder()
        if embedder and len(passages) == 1:
            embedder.begin_passage(passages[0])
        elif embedder:
            with suppress(ModelUnavailable):
                embedder.embed_passages(passages)

    def _embed(self, text: str) -> "NDArray[np.float32]":
        embedder = self.models.embedder()
        if embedder is None:
            raise ModelUnavailable("The embedding model was unloaded.")
        vector: NDArray[np.float32] = embedder.embed_passages([text])[0]
        return vector

    def _scaled(self, cosine: float) -> float:
        if self._calibration is None and (embedder := self.models.embedder()):
            self._calibration = calibration_of(self.models, embedder)
        return self._calibration.as_usual(cosine) if self._calibration else cosine

    def _closest(self, tx: Transaction, text: str, where: EntryFilter, limit: int) -> list[Match]:
        embedder, model = self.models.embedder(), self.models.identity
        if embedder and model:
            with suppress(ModelUnavailable):
                tx.vectors.prepare(model, where)
                [vector] = embedder.embed_passages([text])
                return tx.vectors.nearest(model, vector, where, limit)
        return []

    def _ranking(
        self, tx: Transaction, query: str, where: EntryFilter, at_least: int, now: datetime
    ) -> Ranking:
        # All that needs no vector comes first, while the model is still at work.
        question = tx.once(
            (query, now, counts_commits(where)),
            lambda: read_question(query, tx.keywords, where, now),
        )
        by_keyword = keyword_matches(tx, question, where, at_least, self.weights)
        meaning = self._meaning(tx, question, where)
        weights = self._weights_for(question, meaning)
        return Ranking(tx, question, by_keyword, meaning, weights)

    def _meaning(self, tx: Transaction, question: Question, where: EntryFilter) -> "Meaning | None":
        embedder, model = self.models.embedder(), self.models.identity
        if embedder and model and self.weights.meaning:
            from carryover.search.meaning import Meaning
            from carryover.search.question_vectors import vectors_of

            with suppress(ModelUnavailable):
                self._calibration = self._calibration or calibration_of(self.models, embedder)
                sample = tx.vectors.sample(model, where)
                asked = partial(vectors_of, question, embedder, self.weights.rare_words)
                vectors = tx.once((model, question.text, *question.rarity.items()), asked)
                return Meaning(vectors, sample, model, tx.vectors, self.weights)
        return None

    def _weights_for(self, question: Question, meaning: "Meaning | None") -> Weights:
        if not meaning:
            return self.weights.without_model()
        return self.weights if self._understands(question) else self.weights.half_understood()

    def _understands(self, question: Question) -> bool:
        english_only = self._calibration is not None and self._calibration.english_only
        return question.in_english or not english_only

    def _hits(self, readings: Sequence[Reading]) -> list[Retrieved]:
        """Where the best rows are no answer, one that is well behind them is unlikely to be."""
        hits: list[Retrieved] = []
        judges: dict[str, Judge] = {}
        is_answered = False
        for reading in readings:
            question = reading.question
            if question.text not in judges:
                calibration = self._calibration if self._understands(question) else None
                judges[question.text] = Judge(question, calibration)
            behind = 0 if is_answered else readings[0].score - reading.score
            sure = judges[question.text].sureness(reading.evidence, behind)
            hits.append(
                Retrieved(
                    reading.entry,
                    score=reading.score,
                    confidence=sure.answers,
                    bearing=sure.bears,
                    similarity=sure.similarity,
                    start=reading.start,
                )
            )
            is_answered = is_answered or hits[-1].strong
        return hits

    def _reranked(self, readings: list[Reading], depth: int) -> list[Reading]:
        reranker = self.models.reranker()
        if not reranker:
            return readings
        readings = _by_score(readings)
        places: dict[str, list[int]] = defaultdict(list)
        room = depth * _CHARS_PER_RERANKED
        for place, reading in enumerate(readings[:depth]):
            question = reading.question.text[:_RERANKED_QUESTION_CHARS]
            room -= len(question) + len(reading.passage)
            if room < 0 and place >= _LONG_ROWS_RERANKED:
                break
            if self._can_rerank(reading.question):
                places[question].append(place)
        for question, chosen in places.items():
            try:
                logits = reranker.score(question, [readings[place].passage for place in chosen])
            except ModelUnavailable:
                break
            for place, logit in zip(chosen, logits.tolist(), strict=True):
                gain = self.weights.reranker * max(logit - _IRRELEVANT, 0)
                readings[place] = readings[place]._replace(score=readings[place].score + gain)
        return readings

    def _can_rerank(self, question: Question) -> bool:
        """A lone word or name is a look-up: the reranker would prefer prose to the exact name."""
        readable = question.in_english or self.models.choice.reranker != MS_MARCO
        return readable and len(question.words) > 1


def _fused(rankings: Sequence[Ranking], at_least: int) -> list[_Scored]:
    """Each text with the phrasing that it answers best, best first. Agreement adds to its score."""
    found: dict[int, list[tuple[float, int]]] = defaultdict(list)
    for place, ranking in enumerate(rankings):
        for text, score in ranking.scores(at_least).items():
            found[text].append((score, place))
    fused = []
    for text, matches in found.items():
        score, place = best = max(matches)
        if len(matches) > 1:
            score += sum(max(one[0], 0) for one in matches if one != best) / len(rankings) / 2
        fused.append((score, text, rankings[place]))
    return sorted(fused, reverse=True)


def _shortlist(scored: list[_Scored], count: int) -> list[tuple[Candidate, Ranking]]:
    """The best, and the best by keyword, whom reading may show to be underrated."""
    shared = {text: ranking.shared[text] for _, text, ranking in scored if ranking.shared[text]}
    sure = sorted(shared, key=shared.__getitem__, reverse=True)[:_SURE_KEYWORD_MATCHES]
    return [
        (ranking.candidate(text, score), ranking)
        for place, (score, text, ranking) in enumerate(scored)
        if place < count or text in sure
    ]


def _by_score(readings: list[Reading]) -> list[Reading]:
    return sorted(readings, key=lambda reading: -reading.score)

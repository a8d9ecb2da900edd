"""Gathers candidates from both indexes and scores them, without loading any entry."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache
from heapq import nlargest
from typing import TYPE_CHECKING

from carryover.domain.filters import EntryFilter
from carryover.domain.periods import Period, tells_time
from carryover.search.evidence import Candidate, Closeness
from carryover.search.question import Question
from carryover.search.text import query_terms
from carryover.search.weights import Weights
from carryover.store.records.texts import Outline
from carryover.store.transaction import Transaction

if TYPE_CHECKING:
    from carryover.search.meaning import Meaning

_KEYWORD_DEPTH = 200
_CANDIDATES = 50
_FROM_PERIOD = 15
_WITH_NEIGHBOURS = 12
# The best by keyword are kept whatever their vectors say, or while they have none.
_SURE_KEYWORD_MATCHES = 3

# People tell of things in the days after they happen, and seldom before.
_FADING_DAYS_AFTER, _FADING_DAYS_BEFORE = 7, 1
# Length counts between these bounds. Only turns run to small talk, so others have narrow ones.
_TURN_LENGTHS, _OTHER_LENGTHS = (30, 400), (60, 160)
_USUAL_LENGTH = 160


class Ranking:
    """The candidates for one question."""

    def __init__(
        self,
        tx: Transaction,
        question: Question,
        where: EntryFilter,
        meaning: "Meaning | None",
        weights: Weights,
    ) -> None:
        self.question = question
        self._tx, self._where, self._meaning, self._weights = tx, where, meaning, weights
        self._question_weight = sum(question.rarity.values())
        self._bm25: dict[int, float] = {}
        self._closeness: dict[int, Closeness] = {}
        self._outlines: dict[int, Outline] = {}
        self._matches: dict[int, float] = {}

    def candidates(self, at_least: int) -> list[Candidate]:
        """The likeliest texts, in no order."""
        self._gather(self._where, max(_CANDIDATES, at_least))
        if self.question.period and self._weights.period:
            self._gather(narrowed_to(self.question.period, self._where), _FROM_PERIOD)
        if self._weights.neighbours or self._weights.answer:
            best = [self._outlines[text] for text in _best(self._matches, _WITH_NEIGHBOURS)]
            self._admit(text for outline in best for text in (*outline.before, *outline.after))
        best_of_occasion: dict[object, float] = defaultdict(lambda: -math.inf)
        for text, match in self._matches.items():
            occasion = _occasion(text, self._outlines[text])
            best_of_occasion[occasion] = max(best_of_occasion[occasion], match)
        return [
            self._candidate(text, outline, best_of_occasion[_occasion(text, outline)])
            for text, outline in self._outlines.items()
        ]

    def keyword_score(self, bm25: float) -> float:
        if bm25 <= 0:
            return 0.0
        share = bm25 / self._question_weight
        return self._weights.keywords * bm25 * math.pow(share, self._weights.coverage)

    def _gather(self, where: EntryFilter, count: int) -> None:
        terms = self.question.terms if self._weights.keywords else []
        found = dict(self._tx.keywords.search(terms, where, max(_KEYWORD_DEPTH, count)))
        self._bm25.update(found)
        texts = list(found)[:count]
        if self._meaning:
            self._measure([*texts, *self._meaning.nearest(where, count)])
            measured = {text: self._match(text) for text in (*texts, *self._closeness)}
            texts = [*_best(measured, count), *texts[:_SURE_KEYWORD_MATCHES]]
        self._admit(texts)

    def _admit(self, texts: Iterable[int]) -> None:
        new = [text for text in dict.fromkeys(texts) if text not in self._outlines]
        self._measure(new)
        outlines = self._tx.texts.outline(new, self._where) if new else {}
        self._outlines.update(outlines)
        self._matches.update((text, self._match(text)) for text in outlines)

    def _measure(self, texts: Iterable[int]) -> None:
        if self._meaning and (new := sorted(set(texts).difference(self._closeness))):
            self._closeness.update(self._meaning.measure(new))

    def _match(self, text: int) -> float:
        """How well the text itself matches, by its words and its meaning."""
        score = self.keyword_score(self._bm25.get(text, 0))
        if closeness := self._closeness.get(text):
            return score + self._weights.meaning * closeness.standing
        # Until its vector arrives, a text's words have to speak for its meaning too.
        return score * 2 if self._meaning else score

    def _candidate(self, text: int, outline: Outline, best_of_occasion: float) -> Candidate:
        question, weights, match = self.question, self._weights, self._matches[text]
        context = self._context(outline, match)
        timeliness = _timeliness(question.period, outline.at)
        by_author = any(term in question.rarity for term in _name_terms(outline.by))
        topic = _name_terms(outline.topic_name)
        shortest, longest = _TURN_LENGTHS if outline.is_turn else _OTHER_LENGTHS
        score = (
            match
            + context
            + weights.occasion * (best_of_occasion - match)
            + weights.period * timeliness
            + weights.author * by_author
            + weights.topic * (bool(topic) and all(term in question.rarity for term in topic))
            + weights.time_told * (question.asks_when and tells_time(outline.opening))
            + weights.length * math.log(min(max(outline.length, shortest), longest) / _USUAL_LENGTH)
        )
        return Candidate(
            text,
            score,
            self._bm25.get(text, 0),
            self._closeness.get(text),
            outline.topic_name,
            in_period=timeliness == 1,
            by_author=by_author,
            by_context=context > max(match, 0) / 4,
        )

    def _context(self, outline: Outline, match: float) -> float:
        """What a turn gains from those around it: "Porto!" answers "Where did you move?"."""
        around = [self._matches.get(text, 0) for text in (*outline.before, *outline.after)]
        gain = self._weights.neighbours * max(max(around, default=match) - match, 0)
        previous = self._outlines.get(outline.before[0]) if outline.before else None
        if previous and ("?" in previous.opening or "？" in previous.opening):
            gain += self._weights.answer * max(around[0] - match, 0)
        return gain


def narrowed_to(period: Period, where: EntryFilter) -> EntryFilter:
    since = datetime.combine(period.first, time.min, UTC)
    before = datetime.combine(period.last + timedelta(days=1), time.min, UTC)
    return where._replace(
        since=max(since, where.since or since), before=min(before, where.before or before)
    )


def _best(scores: Mapping[int, float], count: int) -> list[int]:
    """Of equal scores, the later text wins."""
    return [text for _, text in nlargest(count, zip(scores.values(), scores, strict=True))]


def _occasion(text: int, outline: Outline) -> tuple[str | None, date | datetime] | int:
    """What entries recorded together share: a session's day, or without a session the instant."""
    if outline.at is None:
        return text
    return outline.session, outline.at.date() if outline.session else outline.at


def _timeliness(period: Period | None, at: datetime | None) -> float:
    if not period or not at:
        return 0
    days = period.days_after(at.date())
    return math.exp(-days / _FADING_DAYS_AFTER if days > 0 else days / _FADING_DAYS_BEFORE)


@lru_cache(maxsize=1024)
def _name_terms(name: str | None) -> tuple[str, ...]:
    return tuple(query_terms(name or ""))

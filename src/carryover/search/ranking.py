"""Gathers candidates from both indexes and scores them, without loading any entry."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from carryover.model.filters import EntryFilter
from carryover.model.zone import from_local, to_local
from carryover.search import turns
from carryover.search.evidence import Candidate
from carryover.search.passages import PASSAGE_CHARS
from carryover.search.question import Question
from carryover.search.text import query_terms
from carryover.search.weights import Weights
from carryover.store.records.outlines import Outline
from carryover.store.transaction import Transaction
from carryover.text.periods import Period, tells_time

if TYPE_CHECKING:
    from carryover.search.meaning import Meaning

_CANDIDATES = 50
# Words and meaning together sort the candidates well enough to score only some of them in full.
_SCORED_PER_ROW, _FEWEST_SCORED = 3, 24
_FROM_PERIOD = 15
# The best by keyword are kept whatever their vectors say, or while they have none.
_SURE_KEYWORD_MATCHES = 3

# People tell of things in the days after they happen, and seldom before.
_FADING_DAYS_AFTER, _FADING_DAYS_BEFORE = 7, 1
# Length counts between these bounds. Only turns run to small talk, so others have narrow ones.
_TURN_LENGTHS, _OTHER_LENGTHS = (30, 400), (60, 160)
_USUAL_LENGTH = 160
# A long text holds many words by chance. They count less by this power of its length, until
# reading shows which of them stand together.
_SCATTER = 0.25


class KeywordMatches(NamedTuple):
    """The best texts by BM25, of those that pass a filter."""

    where: EntryFilter
    bm25: dict[int, float]
    # The question's terms in each.
    held: dict[int, set[str]]


def keyword_matches(
    tx: Transaction, question: Question, where: EntryFilter, at_least: int, weights: Weights
) -> KeywordMatches:
    return _search(tx, _terms(question, weights), where, max(_CANDIDATES, at_least))


class Ranking:
    """The candidates for one question."""

    def __init__(
        self,
        tx: Transaction,
        question: Question,
        by_keyword: KeywordMatches,
        meaning: "Meaning | None",
        weights: Weights,
    ) -> None:
        self.question = question
        self.by_meaning = meaning is not None
        # The rarity of the question's terms that each candidate holds.
        self.shared: dict[int, float] = {}
        self._tx, self._meaning, self._weights = tx, meaning, weights
        self._by_keyword, self._where = by_keyword, by_keyword.where
        self._question_weight = sum((question.rarity | question.worth).values())
        self._terms = _terms(question, weights)
        self._bm25: dict[int, float] = {}
        self._held: dict[int, set[str]] = {}
        self._standings: dict[int, float] = {}
        self._outlines: dict[int, Outline] = {}
        # What each candidate gets for its own words and meaning, and from the turns around it.
        self._matches: dict[int, float] = {}
        self._from_context = defaultdict[int, float](float)

    def scores(self, at_least: int) -> dict[int, float]:
        """Of the likeliest texts, in no order."""
        enough = min(max(at_least * _SCORED_PER_ROW, _FEWEST_SCORED), _CANDIDATES)
        self._gather(self._by_keyword, max(enough, at_least))
        if self.question.period and self._weights.period:
            then = _narrowed_to(self.question.period, self._where)
            self._gather(_search(self._tx, self._terms, then, _FROM_PERIOD), _FROM_PERIOD)
        # A lone word is a look-up of the turns that hold it, and no question that a reply answers.
        if len(self.question.words) > 1 and any(o.is_turn for o in self._outlines.values()):
            self._read_conversations(enough // 2)
        days = {text: _session_day(text, outline) for text, outline in self._outlines.items()}
        matches, same_day = self._matches, self._weights.same_day
        best_of = {days[text]: matches[text] for text in sorted(matches, key=matches.__getitem__)}
        return {
            text: match
            + same_day * (best_of[days[text]] - match)
            + self._from_context.get(text, 0)
            + self._circumstances(text)
            for text, match in matches.items()
        }

    def candidate(self, text: int, score: float) -> Candidate:
        outline, shared = self._outlines[text], self.shared[text]
        return Candidate(
            text,
            score,
            shared,
            self.keyword_score(text, shared / _scatter(outline)),
            self._meaning.closeness(text) if self._meaning else None,
            outline.topic_name,
            in_period=_timeliness(self.question.period, outline.at) == 1,
            by_author=self._is_by_the_author(outline),
        )

    def terms_held(self, text: int) -> set[str] | None:
        """The question's terms in a candidate, unless some of them were not looked up."""
        return set(self._held[text]) if self._terms and self.question.is_whole else None

    def keyword_score(self, text: int, shared: float) -> float:
        """What a text's words are worth, given the rarity of those that the question has too."""
        if not shared or not self._terms:
            return 0.0
        weights = self._weights
        score = weights.keywords * shared + weights.bm25 * self._bm25.get(text, 0)
        score *= math.pow(shared / self._question_weight, weights.coverage)
        # Until its vector arrives, a text's words have to speak for its meaning too.
        return score * 2 if self._meaning and text not in self._standings else score

    def _gather(self, by_keyword: KeywordMatches, count: int) -> None:
        where, found, held = by_keyword
        self._bm25.update(found)
        self._held.update(held)
        texts = list(found)
        if self._meaning:
            both = {*texts, *self._meaning.nearest(where, count)}
            self._measure(both)
            # BM25 stands in for the shared words, which are looked up only for those admitted.
            rough = self._by_meaning(both)
            for text, bm25 in found.items():
                rough[text] += self.keyword_score(text, bm25)
            texts = [*_best(rough, count), *texts[:_SURE_KEYWORD_MATCHES]]
        self._admit(texts)

    def _admit(self, texts: Iterable[int]) -> None:
        if new := [text for text in dict.fromkeys(texts) if text not in self._outlines]:
            self._measure(new)
            self._look_up(new)
            outlines = self._tx.passing(self._where).outlines(new)
            self._outlines.update(outlines)
            self._matches.update(self._by_meaning(outlines))
            for text, outline in outlines.items():
                shared = self.shared[text] = self.question.shared_with(self._held[text])
                self._matches[text] += self.keyword_score(text, shared / _scatter(outline))

    def _measure(self, texts: Iterable[int]) -> None:
        if self._meaning and (new := sorted(set(texts).difference(self._standings))):
            self._standings.update(self._meaning.measure(new))

    def _look_up(self, texts: Iterable[int]) -> None:
        if new := sorted(set(texts).difference(self._held)):
            self._held.update(_held(self._tx, self._terms, new))

    def _by_meaning(self, texts: Iterable[int]) -> dict[int, float]:
        weight, standings = self._weights.meaning, self._standings
        return {text: weight * standings.get(text, 0) for text in texts}

    def _circumstances(self, text: int) -> float:
        question, weights, outline = self.question, self._weights, self._outlines[text]
        score = weights.length * _fullness(outline.length, outline.is_turn)
        if question.period:
            score += weights.period * _timeliness(question.period, outline.at)
        if outline.by and self._is_by_the_author(outline):
            score += weights.author
        if (topic := _name_terms(outline.topic_name)) and topic <= question.rarity.keys():
            score += weights.topic
        if question.commits and not question.commits.isdisjoint(self._held[text]):
            score += weights.commit
        if question.asks_when and tells_time(outline.opening):
            score += weights.time_told
        return score

    def _is_by_the_author(self, outline: Outline) -> bool:
        return not _name_terms(outline.by).isdisjoint(self.question.rarity)

    def _read_conversations(self, with_neighbours: int) -> None:
        """A turn means little alone: "Porto!" answers "Where did you move?"."""
        outlines, weights = self._outlines, self._weights
        best = [outlines[text] for text in _best(self._matches, with_neighbours)]
        self._admit(text for outline in best for text in turns.worth_reading(outline))
        said = {text: outline for text, outline in outlines.items() if outline.is_turn}
        asking = {text for text, outline in said.items() if turns.asks(outline.opening)}
        for text, outline in said.items():
            if outline.before and outline.before[0] in asking:
                lead = self._matches[outline.before[0]] - self._matches[text]
                self._from_context[text] = weights.answer * max(lead, 0)
        if talk := {text: outline for text, outline in said.items() if turns.is_talk(outline)}:
            self._read_talk(talk, asking)

    def _read_talk(self, said: Mapping[int, Outline], asking: set[int]) -> None:
        weights = self._weights
        around = {text for outline in said.values() for text in (*outline.before, *outline.after)}
        self._look_up(around)
        self._measure(around)
        for text, outline in said.items():
            own = self.shared[text] / _scatter(outline)
            lent = weights.words_around * turns.lent(text, outline, self._held, self.question.worth)
            self._from_context[text] += (
                self.keyword_score(text, own + lent)
                - self.keyword_score(text, own)
                + weights.substance * turns.substance(outline.opening)
            )
        alone = {text: self._standings[text] for text in said if text in self._standings}
        if self._meaning and alone:
            groups = [turns.stretch(text, said[text], asking) for text in alone]
            for text, together in zip(alone, self._meaning.measure_together(groups), strict=True):
                gain = together - alone[text]
                self._from_context[text] += weights.meaning * weights.meaning_around * gain


def _narrowed_to(period: Period, where: EntryFilter) -> EntryFilter:
    """A question's days are the user's."""
    since = from_local(datetime.combine(period.first, time.min))
    before = from_local(datetime.combine(period.last + timedelta(days=1), time.min))
    return where._replace(
        since=max(since, where.since or since), before=min(before, where.before or before)
    )


def _terms(question: Question, weights: Weights) -> list[str]:
    return question.terms if weights.keywords else []


def _search(tx: Transaction, terms: list[str], where: EntryFilter, depth: int) -> KeywordMatches:
    bm25 = dict(tx.keywords.search(terms, where, depth))
    return KeywordMatches(where, bm25, _held(tx, terms, sorted(bm25)))


def _held(tx: Transaction, terms: list[str], texts: list[int]) -> dict[int, set[str]]:
    held = tx.keywords.held(terms, texts) if texts else {}
    return {text: held.get(text, set()) for text in texts}


def _scatter(outline: Outline) -> float:
    passages = outline.length / PASSAGE_CHARS
    return math.pow(passages, _SCATTER) if passages > 1 else 1


@lru_cache(maxsize=1024)
def _fullness(length: int, is_turn: bool) -> float:
    shortest, longest = _TURN_LENGTHS if is_turn else _OTHER_LENGTHS
    return math.log(min(max(length, shortest), longest) / _USUAL_LENGTH)


def _best(scores: Mapping[int, float], count: int) -> list[int]:
    """Of equal scores, the later text wins."""
    return sorted(sorted(scores, reverse=True), key=scores.__getitem__, reverse=True)[:count]


def _session_day(text: int, outline: Outline) -> tuple[str | None, date | datetime] | int:
    """What entries recorded together share: a session's day, or without a session the instant."""
    if outline.at is None:
        return text
    return outline.session, outline.at.date() if outline.session else outline.at


def _timeliness(period: Period | None, at: datetime | None) -> float:
    if not period or not at:
        return 0
    days = period.days_after(to_local(at).date())
    return math.exp(-days / _FADING_DAYS_AFTER if days > 0 else days / _FADING_DAYS_BEFORE)


@lru_cache(maxsize=1024)
def _name_terms(name: str | None) -> frozenset[str]:
    return frozenset(query_terms(name or ""))

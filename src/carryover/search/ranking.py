"""Gathers candidates from both indexes and scores them, without loading any entry."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache
from heapq import nlargest
from typing import TYPE_CHECKING, NamedTuple

from carryover.model.filters import EntryFilter
from carryover.search.evidence import Candidate, Closeness
from carryover.search.passages import PASSAGE_CHARS
from carryover.search.question import Question
from carryover.search.text import query_terms
from carryover.search.weights import Weights
from carryover.store.records.texts import Outline
from carryover.store.transaction import Transaction
from carryover.text.periods import Period, tells_time

if TYPE_CHECKING:
    from carryover.search.meaning import Meaning

_CANDIDATES = 50
# Words and meaning together sort the candidates well enough to score only some of them in full.
_SCORED_PER_ROW, _FEWEST_SCORED = 3, 24
_FROM_PERIOD = 15
_WITH_REPLIES = 12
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
# Among many entries of one pattern, any other is far below average. That must not bury its words.
_LOWEST_STANDING = -1.0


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
        self._tx, self._meaning, self._weights = tx, meaning, weights
        self._by_keyword, self._where = by_keyword, by_keyword.where
        self._question_weight = sum((question.rarity | question.worth).values())
        self._terms = _terms(question, weights)
        self._bm25: dict[int, float] = {}
        self._held: dict[int, set[str]] = {}
        self._closeness: dict[int, Closeness] = {}
        self._outlines: dict[int, Outline] = {}
        self._shared: dict[int, float] = {}
        self._matches: dict[int, float] = {}

    def candidates(self, at_least: int) -> list[Candidate]:
        """The likeliest texts, in no order."""
        enough = min(max(at_least * _SCORED_PER_ROW, _FEWEST_SCORED), _CANDIDATES)
        self._gather(self._by_keyword, max(enough, at_least))
        if self.question.period and self._weights.period:
            then = _narrowed_to(self.question.period, self._where)
            self._gather(_search(self._tx, self._terms, then, _FROM_PERIOD), _FROM_PERIOD)
        best = _best(self._matches, _WITH_REPLIES)
        self._admit(reply for text in best for reply in self._outlines[text].after)
        self._look_up(text for outline in self._outlines.values() for text in outline.before)
        days: dict[object, list[int]] = defaultdict(list)
        for text, outline in self._outlines.items():
            days[_session_day(text, outline)].append(text)
        found = []
        for together in days.values():
            best_of_day = max(map(self._matches.__getitem__, together))
            found += [self._candidate(text, best_of_day) for text in together]
        return found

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
        return score * 2 if self._meaning and text not in self._closeness else score

    def _gather(self, by_keyword: KeywordMatches, count: int) -> None:
        where, found, held = by_keyword
        self._bm25.update(found)
        self._held.update(held)
        texts = list(found)
        if self._meaning:
            both = [*texts, *self._meaning.nearest(where, count)]
            self._measure(both)
            # BM25 stands in for the shared words, which are looked up only for those admitted.
            rough = {text: self._match(text, found.get(text, 0)) for text in both}
            texts = [*_best(rough, count), *texts[:_SURE_KEYWORD_MATCHES]]
        self._admit(texts)

    def _admit(self, texts: Iterable[int]) -> None:
        if new := [text for text in dict.fromkeys(texts) if text not in self._outlines]:
            self._measure(new)
            self._look_up(new)
            for text, outline in self._tx.texts.outline(new, self._where).items():
                self._outlines[text] = outline
                self._shared[text] = self.question.shared_with(self._held[text])
                self._matches[text] = self._match(text, self._shared[text] / _scatter(outline))

    def _measure(self, texts: Iterable[int]) -> None:
        if self._meaning and (new := sorted(set(texts).difference(self._closeness))):
            self._closeness.update(self._meaning.measure(new))

    def _look_up(self, texts: Iterable[int]) -> None:
        if new := sorted(set(texts).difference(self._held)):
            self._held.update(_held(self._tx, self._terms, new))

    def _match(self, text: int, shared: float) -> float:
        """How well the text itself matches, by its words and its meaning."""
        closeness = self._closeness.get(text)
        standing = max(closeness.standing, _LOWEST_STANDING) if closeness else 0
        return self.keyword_score(text, shared) + self._weights.meaning * standing

    def _candidate(self, text: int, best_of_day: float) -> Candidate:
        question, weights = self.question, self._weights
        outline, match = self._outlines[text], self._matches[text]
        shared = self._shared[text] / _scatter(outline)
        # A lone word is a look-up of the turns that hold it, and no question that a reply answers.
        in_context = outline.before and len(question.words) > 1
        context = self._context(text, outline, shared) if in_context else 0
        timeliness = _timeliness(question.period, outline.at)
        by_author = not _name_terms(outline.by).isdisjoint(question.rarity)
        topic = _name_terms(outline.topic_name)
        shortest, longest = _TURN_LENGTHS if outline.is_turn else _OTHER_LENGTHS
        score = (
            match
            + context
            + weights.same_day * (best_of_day - match)
            + weights.period * timeliness
            + weights.author * by_author
            + weights.topic * (bool(topic) and topic <= question.rarity.keys())
            + weights.commit * (not question.commits.isdisjoint(self._held[text]))
            + weights.time_told * (question.asks_when and tells_time(outline.opening))
            + weights.length * math.log(min(max(outline.length, shortest), longest) / _USUAL_LENGTH)
        )
        return Candidate(
            text,
            score,
            self._shared[text],
            self.keyword_score(text, shared),
            self._closeness.get(text),
            outline.topic_name,
            in_period=timeliness == 1,
            by_author=by_author,
        )

    def _context(self, text: int, outline: Outline, shared: float) -> float:
        """What a turn gains from those before it: "Porto!" answers "Where did you move?"."""
        earlier = set[str]().union(*map(self._held.__getitem__, outline.before)) - self._held[text]
        borrowed = self._weights.earlier_turns * self.question.shared_with(earlier)
        match = self._matches[text]
        gain = self._match(text, shared + borrowed) - match
        previous = self._outlines.get(outline.before[0])
        if previous and ("?" in previous.opening or "？" in previous.opening):
            gain += self._weights.answer * max(self._matches[outline.before[0]] - match, 0)
        return gain


def _narrowed_to(period: Period, where: EntryFilter) -> EntryFilter:
    """A question's days are the user's."""
    since = datetime.combine(period.first, time.min).astimezone(UTC)
    before = datetime.combine(period.last + timedelta(days=1), time.min).astimezone(UTC)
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
    return math.pow(max(outline.length / PASSAGE_CHARS, 1), _SCATTER)


def _best(scores: Mapping[int, float], count: int) -> list[int]:
    """Of equal scores, the later text wins."""
    return [text for _, text in nlargest(count, zip(scores.values(), scores, strict=True))]


def _session_day(text: int, outline: Outline) -> tuple[str | None, date | datetime] | int:
    """What entries recorded together share: a session's day, or without a session the instant."""
    if outline.at is None:
        return text
    return outline.session, outline.at.date() if outline.session else outline.at


def _timeliness(period: Period | None, at: datetime | None) -> float:
    if not period or not at:
        return 0
    days = period.days_after(at.astimezone().date())
    return math.exp(-days / _FADING_DAYS_AFTER if days > 0 else days / _FADING_DAYS_BEFORE)


@lru_cache(maxsize=1024)
def _name_terms(name: str | None) -> frozenset[str]:
    return frozenset(query_terms(name or ""))

"""Keyword search on FTS5, at a cost that doesn't follow the commonest word.

FTS5 scores every text that matches. Past a budget, the rare terms choose the texts to score, and
the common ones only add to the scores of those.
"""

import sqlite3
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from carryover.model.filters import EntryFilter
from carryover.store.engine import Frequencies, Match
from carryover.store.records.access import Access
from carryover.store.records.columns import batches, marks, to_json
from carryover.store.records.editions import Editions
from carryover.store.records.filtered import Filtered

# Scoring a text takes about 2 µs, and merely passing over one a fiftieth of that.
_SCORED = 2_000
_PASSED_OVER = 100_000
# To list the texts that pass a filter is ten times cheaper than to check as many.
_LISTED = 20_000
# The row in which FTS5 lists its segments. Seven zero bytes list none.
_STRUCTURE_ROW = 10
_MATCHES = "SELECT rowid AS text, -bm25(keywords) AS score FROM keywords WHERE keywords MATCH ?"
_BEST_FIRST = "ORDER BY score DESC, text DESC"


class SqliteKeywords(Editions):
    def __init__(self, access: Access) -> None:
        super().__init__(access)
        self._counts: dict[tuple[str | None, str | None], int] = {}

    def add(self, text: int, terms: Sequence[str]) -> None:
        self._counts.clear()
        self._execute("INSERT INTO keywords (rowid, terms) VALUES (?, ?)", (text, " ".join(terms)))

    def remove(self, texts: Sequence[int]) -> None:
        self._counts.clear()
        for batch in batches(texts):
            self._execute(f"DELETE FROM keywords WHERE rowid IN ({marks(batch)})", batch)
            self._renew_edition()

    def is_damaged(self) -> bool:
        try:
            self._execute("INSERT INTO keywords (keywords) VALUES ('integrity-check')")
        except sqlite3.DatabaseError:
            return True
        unindexed = "SELECT 1 FROM texts WHERE key NOT IN (SELECT id FROM keywords_content)"
        return bool(self._rows(f"{unindexed} AND workspace = ? LIMIT 1", (self._workspace,)))

    def clear(self) -> None:
        self._counts.clear()
        # Straight from FTS5's own tables: it can't delete from, or even drop, a damaged index.
        self._execute(
            "DELETE FROM keywords_content"
            " WHERE id NOT IN (SELECT key FROM texts WHERE workspace <> ?)",
            (self._workspace,),
        )
        self._execute("REPLACE INTO keywords_data VALUES (?, ZEROBLOB(7))", (_STRUCTURE_ROW,))
        self._execute("INSERT INTO keywords (keywords) VALUES ('rebuild')")
        self._renew_edition()

    def lengths(self, after: int, limit: int) -> str:
        # FTS5 writes a number below 128 as one byte. Other workspaces are rare, and slow to tell.
        [(lengths,)] = self._rows(
            "SELECT GROUP_CONCAT(id || ' ' || CASE LENGTH(sz) WHEN 1 THEN IFNULL(UNICODE(sz), 0)"
            "  ELSE (SELECT LENGTH(c0) - LENGTH(REPLACE(c0, ' ', '')) + 1"
            "  FROM keywords_content WHERE id = sizes.id) END, ' ')"
            " FROM (SELECT * FROM keywords_docsize WHERE id > ?2"
            "  AND (NOT EXISTS (SELECT 1 FROM workspaces WHERE key <> ?1 AND last_number > 0)"
            "  OR (SELECT workspace FROM texts WHERE key = id) = ?1) ORDER BY id LIMIT ?3) sizes",
            (self._workspace, after, limit),
        )
        return lengths or ""

    def occurrences(self, terms: Sequence[str]) -> dict[str, str]:
        rows = self._rows(
            "SELECT value, (SELECT GROUP_CONCAT(doc, ' ') FROM keywords_places WHERE term = value)"
            " FROM JSON_EACH(?)",
            (to_json(terms),),
        )
        return {term: texts for term, texts in rows if texts}

    def after(self, text: int, limit: int) -> list[tuple[int, list[str]]]:
        rows = self._rows(
            "SELECT id, c0 FROM keywords_content JOIN texts ON key = id"
            " WHERE id > ? AND workspace = ? ORDER BY id LIMIT ?",
            (text, self._workspace, limit),
        )
        return [(key, terms.split()) for key, terms in rows]

    def frequencies(self, terms: Sequence[str], unless: str | None = None) -> Frequencies:
        unless = unless if unless and self._count(unless) else None
        total = self._count_without(unless) if unless else self._count(None)
        return Frequencies({term: min(self._count(term, unless), total) for term in terms}, total)

    def held(self, terms: Sequence[str], texts: Sequence[int]) -> dict[int, set[str]]:
        spaced = {term: f" {term} " for term in terms}
        return {
            text: {term for term, whole in spaced.items() if whole in row}
            for batch in batches(texts)
            for text, row in self._rows(
                f"SELECT id, ' ' || c0 || ' ' FROM keywords_content WHERE id IN ({marks(batch)})",
                batch,
            )
        }

    def search(self, terms: Sequence[str], where: EntryFilter, limit: int) -> list[Match]:
        if not terms:
            return []
        filtered = Filtered(self._access, where)
        matching = min(self._count(None), sum(map(self._count, terms)))
        few = matching // 4 if matching <= _SCORED else _SCORED
        if few > limit and filtered.at_most(few):
            return self._best_of_few(_any(terms), filtered, limit)
        if matching <= _SCORED:
            return self._best(_any(terms), filtered, limit)
        return self._best_by_rarity(terms, filtered, limit)

    def _best_by_rarity(self, terms: Sequence[str], filtered: Filtered, limit: int) -> list[Match]:
        terms = sorted(filter(self._count, terms), key=self._count)
        costs = list(accumulate(map(self._count, terms)))
        rare = terms[: bisect_right(costs, _SCORED)]
        common = terms[len(rare) : max(bisect_right(costs, _PASSED_OVER), len(rare) + 2)]
        found = []
        if rare:
            found += self._best(f"{_any(rare)} AND {_any(common)}", filtered, limit)
            found += self._best(_any(rare), filtered, limit)
        if len(common) > 1:
            found += self._newest(f"{_any(common[:1])} AND {_any(common[1:])}", filtered, limit)
        if not rare or len(dict(found)) < limit:
            found += self._newest(_any(terms), filtered, limit)
        # A text that is found twice keeps the score that counted more of its terms.
        scores = dict(sorted(found, key=lambda match: match.score))
        best = sorted(scores, key=lambda text: (scores[text], text), reverse=True)
        return [Match(text, scores[text]) for text in best[:limit]]

    def _best(self, query: str, filtered: Filtered, limit: int) -> list[Match]:
        # The inner LIMIT keeps the filter outside, where it stops at the last row wanted.
        return self._matches(
            f"SELECT * FROM ({_MATCHES} {_BEST_FIRST} LIMIT -1) found"
            f" WHERE {filtered.passes('found.text')} LIMIT ?",
            (query, *filtered.parameters, limit),
        )

    def _best_of_few(self, query: str, filtered: Filtered, limit: int) -> list[Match]:
        # Without the `+`, FTS5 would run the whole query once for each text.
        listing, parameters = filtered.query()
        return self._matches(
            f"{_MATCHES} AND +rowid IN ({listing}) {_BEST_FIRST} LIMIT ?",
            (query, *parameters, limit),
        )

    def _newest(self, query: str, filtered: Filtered, limit: int) -> list[Match]:
        """A filter costs more than a score, so it is first tried on the best texts alone."""
        newest = f"{_MATCHES} ORDER BY rowid DESC LIMIT {_SCORED // 2}"
        scores = dict(self._matches(f"SELECT * FROM ({newest}) {_BEST_FIRST}", (query,)))
        found = [Match(text, scores[text]) for text in filtered.among(list(scores), limit)]
        if len(found) == limit or len(scores) < _SCORED // 2:
            return found
        passes, parameters = filtered.passes("keywords.rowid"), filtered.parameters
        if filtered.at_most(_LISTED):
            listing, parameters = filtered.query()
            passes = f"+rowid IN ({listing})"
        return found + self._matches(
            f"{_MATCHES} AND rowid < ? AND {passes} ORDER BY rowid DESC LIMIT ?",
            (query, min(scores), *parameters, limit),
        )

    def _matches(self, sql: str, parameters: Sequence[object]) -> list[Match]:
        return [Match(*row) for row in self._rows(sql, parameters)]

    def _count_without(self, term: str) -> int:
        """Exactly: it may be the small difference of two large numbers."""
        if (None, term) not in self._counts:
            [(self._counts[None, term],)] = self._rows(
                "SELECT (SELECT COUNT(*) FROM keywords_docsize) - COUNT(*)"
                " FROM keywords WHERE keywords MATCH ?",
                (_any([term]),),
            )
        return self._counts[None, term]

    def _count(self, term: str | None, unless: str | None = None) -> int:
        """The texts that hold a term, or all texts. Past the budget, judged by the first ones."""
        if (term, unless) not in self._counts:
            source = "keywords_docsize" if term is None else "keywords WHERE keywords MATCH ?"
            texts = f"SELECT rowid AS text FROM {source}"
            parameters = [" NOT ".join(_any([t]) for t in (term, unless) if t)] if term else []
            [(count, first, last)] = self._rows(
                f"SELECT COUNT(*), MIN(text), MAX(text) FROM ({texts} LIMIT {_SCORED + 1})",
                parameters,
            )
            if count > _SCORED:
                [(end,)] = self._rows(f"{texts} ORDER BY rowid DESC LIMIT 1", parameters)
                count = count * (end - first) // (last - first)
            self._counts[term, unless] = count
        return self._counts[term, unless]


def _any(terms: Sequence[str]) -> str:
    # Quoted, a term is never read as FTS5 syntax.
    return "({})".format(" OR ".join('"{}"'.format(term.replace('"', '""')) for term in terms))

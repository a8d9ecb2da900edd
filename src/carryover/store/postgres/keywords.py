"""Keyword search on PostgreSQL's full-text index, scored by the same BM25 as in SQLite.

Terms arrive analysed, so no text search configuration is involved. Each carries its workspace's
key, which keeps one workspace's words out of another's index scans and counts.
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

from carryover.model.filters import EntryFilter
from carryover.store.engine import BM25_B, BM25_K1, Frequencies, Match, bm25_weight
from carryover.store.postgres.schema import INCARNATION
from carryover.store.records.editions import Editions
from carryover.store.records.filtered import Filtered

_TERMS_PER_ROW = 2_000
# A tsvector keeps no more positions than this for a term.
_MOST_REPEATS = 255
# How many texts one search scores, whatever the size of the store.
_SCORED = 1_000


class PostgresKeywords(Editions):
    _INCARNATION = INCARNATION

    def add(self, text: int, terms: Sequence[str]) -> None:
        counts = list(Counter(map(self._lexeme, terms)).items())
        for part, start in enumerate(range(0, max(len(counts), 1), _TERMS_PER_ROW)):
            row = " ".join(_repeated(*count) for count in counts[start : start + _TERMS_PER_ROW])
            self._execute(
                "WITH added AS (INSERT INTO keywords VALUES (?, ?, ?, ?, ?) RETURNING *),"
                " counted AS (INSERT INTO term_counts"
                "  SELECT unnest(tsvector_to_array(terms)), 1 FROM added"
                "  ON CONFLICT (term) DO UPDATE SET texts = term_counts.texts + 1)"
                " INSERT INTO keyword_totals AS t SELECT workspace, 1, length FROM added"
                " WHERE part = 0 ON CONFLICT (workspace)"
                " DO UPDATE SET texts = t.texts + 1, length = t.length + excluded.length",
                (self._workspace, text, part, len(terms), row),
            )

    def remove(self, texts: Sequence[int]) -> None:
        removed = self._rows(
            "DELETE FROM keywords WHERE workspace = ? AND text = ANY(?::bigint[])"
            " RETURNING text, length, tsvector_to_array(terms)",
            (self._workspace, list(texts)),
        )
        lengths = {text: length for text, length, _ in removed}
        counts = Counter(lexeme for _, _, lexemes in removed for lexeme in lexemes)
        self._execute(
            "UPDATE keyword_totals SET texts = texts - ?, length = length - ? WHERE workspace = ?",
            (len(lengths), sum(lengths.values()), self._workspace),
        )
        self._execute(
            "UPDATE term_counts c SET texts = c.texts - gone.texts"
            " FROM unnest(?::text[], ?::bigint[]) gone (term, texts) WHERE c.term = gone.term",
            (list(counts), list(counts.values())),
        )
        self._execute(
            "DELETE FROM term_counts WHERE term = ANY(?::text[]) AND texts = 0", (list(counts),)
        )
        if removed:
            self._renew_edition()

    def is_damaged(self) -> bool:
        [(texts, indexed)] = self._rows(
            "SELECT COUNT(*), COUNT(k.text) FROM texts t LEFT JOIN keywords k"
            " ON k.workspace = t.workspace AND k.text = t.key AND k.part = 0 WHERE t.workspace = ?",
            (self._workspace,),
        )
        return not texts == indexed == self._totals()[0]

    def clear(self) -> None:
        for table in ("keywords", "keyword_totals"):
            self._execute(f"DELETE FROM {table} WHERE workspace = ?", (self._workspace,))
        self._execute("DELETE FROM term_counts WHERE starts_with(term, ?)", (self._lexeme(""),))
        self._renew_edition()

    def lengths(self, after: int, limit: int) -> str:
        [(lengths,)] = self._rows(
            "SELECT string_agg(text || ' ' || length, ' ') FROM (SELECT text, length FROM keywords"
            " WHERE workspace = ? AND text > ? AND part = 0 ORDER BY text LIMIT ?) page",
            (self._workspace, after, limit),
        )
        return lengths or ""

    def occurrences(self, terms: Sequence[str]) -> dict[str, str]:
        by_lexeme = {self._lexeme(term): term for term in terms}
        rows = self._rows(
            "SELECT lexeme, string_agg(repeat(text || ' ', cardinality(positions)), '')"
            " FROM keywords, unnest(ts_filter(setweight(terms, 'A', ?::text[]), '{a}'))"
            " WHERE terms @@ ?::tsquery GROUP BY lexeme",
            (list(by_lexeme), _any(list(by_lexeme))),
        )
        return {by_lexeme[lexeme]: texts for lexeme, texts in rows}

    def after(self, text: int, limit: int) -> list[tuple[int, list[str]]]:
        rows = self._rows(
            "SELECT text, string_agg((SELECT string_agg("
            "  repeat(substr(lexeme, ?::int) || ' ', cardinality(positions)), '')"
            "  FROM unnest(terms)), '')"
            " FROM keywords WHERE workspace = ? AND text > ? GROUP BY text ORDER BY text LIMIT ?",
            (len(self._lexeme("")) + 1, self._workspace, text, limit),
        )
        return [(key, (terms or "").split()) for key, terms in rows]

    def frequencies(self, terms: Sequence[str], unless: str | None = None) -> Frequencies:
        counts = Counter(self._counts([*terms, unless] if unless else terms))
        left_out = counts.pop(self._lexeme(unless), 0) if unless else 0
        if unless and left_out:
            both = {
                lexeme: f"{_quoted(lexeme)} & {_quoted(self._lexeme(unless))}" for lexeme in counts
            }
            rows = self._rows(
                "SELECT term, (SELECT COUNT(*) FROM keywords WHERE terms @@ query::tsquery)"
                " FROM unnest(?::text[], ?::text[]) asked (term, query)",
                (list(both), list(both.values())),
            )
            counts.subtract({row[0]: row[1] for row in rows})
        total = self._totals()[0] - left_out
        return Frequencies({term: counts[self._lexeme(term)] for term in terms}, total)

    def held(self, terms: Sequence[str], texts: Sequence[int]) -> dict[int, set[str]]:
        by_lexeme = {self._lexeme(term): term for term in terms}
        held: dict[int, set[str]] = {}
        for text, lexemes in self._rows(
            "SELECT text, tsvector_to_array(ts_filter(setweight(terms, 'A', ?::text[]), '{a}'))"
            " FROM keywords WHERE workspace = ? AND text = ANY(?::bigint[])",
            (list(by_lexeme), self._workspace, list(texts)),
        ):
            held.setdefault(text, set()).update(map(by_lexeme.__getitem__, lexemes))
        return held

    def search(self, terms: Sequence[str], where: EntryFilter, limit: int) -> list[Match]:
        """The rare terms choose the texts to score. Of those with only common ones, the newest."""
        counts = self._counts(terms)
        if not counts:
            return []
        lexemes = sorted(counts, key=counts.__getitem__)
        rare = lexemes[: bisect_right(list(accumulate(map(counts.__getitem__, lexemes))), _SCORED)]
        common = lexemes[len(rare) :]
        queries = [_any(rare)] if rare else []
        if len(common) > 1:
            queries.append(f"{_any(common[:1])} & {_any(common[1:])}")
        texts = {text for query in queries for text in self._newest(query, where, limit)}
        if common and (len(texts) < limit or self._totals()[0] <= 2 * _SCORED):
            texts.update(self._newest(_any(common), where, limit))
        return self._best(list(texts), counts, limit)

    def _newest(self, query: str, where: EntryFilter, limit: int) -> list[int]:
        filtered = Filtered(self._access, where)
        rows = self._rows(
            "SELECT text FROM (SELECT text FROM keywords WHERE terms @@ ?::tsquery"
            " AND workspace = ? ORDER BY text DESC OFFSET 0) k"
            f" WHERE {filtered.passes('k.text')} LIMIT ?",
            (query, self._workspace, *filtered.parameters, max(limit, _SCORED)),
        )
        return [text for (text,) in rows]

    def _best(self, texts: list[int], counts: dict[str, int], limit: int) -> list[Match]:
        total, length = self._totals()
        weights = [bm25_weight(count, total) for count in counts.values()]
        repeats = "cardinality(found.positions)"
        rows = self._rows(
            f"SELECT k.text, SUM((?::float8[])[array_position(?::text[], found.lexeme)] * {repeats}"
            f" * {BM25_K1 + 1} / ({repeats} + {BM25_K1}"
            f" * ({1 - BM25_B} + {BM25_B} * k.length / ?::float8))) score"
            " FROM keywords k, unnest(ts_filter(setweight(k.terms, 'A', ?::text[]), '{a}')) found"
            " WHERE k.workspace = ? AND k.text = ANY(?::bigint[])"
            " GROUP BY k.text ORDER BY score DESC, k.text DESC LIMIT ?",
            (weights, list(counts), length / total, list(counts), self._workspace, texts, limit),
        )
        return [Match(*row) for row in rows]

    def _counts(self, terms: Sequence[str]) -> dict[str, int]:
        rows = self._rows(
            "SELECT term, texts FROM term_counts WHERE term = ANY(?::text[])",
            ([self._lexeme(term) for term in terms],),
        )
        return {row[0]: row[1] for row in rows}

    def _totals(self) -> tuple[int, int]:
        rows = self._rows(
            "SELECT texts, length FROM keyword_totals WHERE workspace = ?", (self._workspace,)
        )
        return (rows[0][0], rows[0][1]) if rows else (0, 0)

    def _lexeme(self, term: str) -> str:
        return f"{self._workspace}:{term}"


def _quoted(lexeme: str) -> str:
    return "'{}'".format(lexeme.replace("\\", "\\\\").replace("'", "''"))


def _repeated(lexeme: str, count: int) -> str:
    """Positions only serve to count a term, so they are just 1, 2, 3."""
    return f"{_quoted(lexeme)}:{','.join(map(str, range(1, min(count, _MOST_REPEATS) + 1)))}"


def _any(lexemes: Sequence[str]) -> str:
    return f"({' | '.join(map(_quoted, lexemes))})"

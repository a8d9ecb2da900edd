"""Which atoms a bullet or a rule was made from.

Its author may cite them, but can't be relied on to. A missed source would outlive `forget`, and a
false one would take an innocent bullet with it, so each tie needs words that no other explains.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from carryover.briefing.atoms import is_atom, pool
from carryover.entries import retrieve
from carryover.entries.context import Work
from carryover.entries.duplicates import is_folded
from carryover.entries.references import find_entry
from carryover.model.errors import InvalidInput
from carryover.model.filters import EVERY_ENTRY
from carryover.model.records import Entry
from carryover.search.text import query_terms
from carryover.text.outlines import Part
from carryover.text.tiers import is_vouched

_SEARCHED = 8
_SEARCH_TERMS = 32
_COMPARED_CHARS = 20_000
# Shared words count from two, and from this share of the part or of the atom.
_OF_THE_PART = 0.4
_OF_THE_ATOM = 0.5
_TELLING_LETTERS = 8
_TELLING_CODE = 4


class Tracer:
    def __init__(self, work: Work, read: Sequence[str] = ()) -> None:
        """`read` has the ids of what the author was shown, which count even if retired since."""
        self._work = work
        self._read = work.tx.entries.find(EVERY_ENTRY._replace(ids=read), "written")
        self._terms = lru_cache(maxsize=None)(terms_in)

    @property
    def read_unvouched(self) -> bool:
        return not all(map(is_vouched, self._read))

    def sources(self, part: Part, earlier: Sequence[Entry] = ()) -> list[Entry]:
        """`earlier` are the parts that this one may be a rewording of."""
        text = part.text
        cited = [self._cited(reference) for reference in part.cites]
        candidates = [*filter(is_atom, self._read), *self._found(text), *earlier]
        traced = self._explain(self._terms(text), cited, candidates) or self._by_meaning(text)
        return self._with_survivors(self._atoms_behind(traced))

    def _cited(self, reference: str) -> Entry:
        entry = find_entry(self._work, reference, "cited id")
        if entry.scope != "global" and entry.project != self._work.project_id:
            raise InvalidInput(
                f"cited id: {reference} is another project's. Cite this run's atoms."
            )
        return entry

    def _found(self, text: str) -> list[Entry]:
        tx, where = self._work.tx, pool(self._work)
        matches = tx.keywords.search(query_terms(text)[:_SEARCH_TERMS], where, _SEARCHED)
        return list(tx.entries.by_text([match.text for match in matches], where).values())

    def _by_meaning(self, text: str) -> list[Entry]:
        found = retrieve.search(self._work, [text[:1_000]], pool(self._work), 1, effort="fast")
        return [row.entry for row in found.rows if row.strong]

    def _explain(
        self, terms: frozenset[str], cited: list[Entry], candidates: list[Entry]
    ) -> list[Entry]:
        """The closest candidate, then each that accounts for words still unaccounted for."""
        own = {entry.id: self._terms(entry.content) for entry in (*cited, *candidates)}
        wordings = {own[entry.id] for entry in candidates if is_atom(entry)}
        rare = {t for t in terms if is_telling(t) and sum(t in each for each in wordings) <= 1}

        def closeness(entry: Entry) -> tuple[bool, float, bool]:
            union = len(terms | own[entry.id]) or 1
            return is_atom(entry), len(terms & own[entry.id]) / union, is_vouched(entry)

        chosen = list(cited)
        left = terms.difference(*(own[entry.id] for entry in cited))
        for entry in sorted(candidates, key=closeness, reverse=True):
            theirs = own[entry.id]
            gain = left & theirs
            enough = min(_OF_THE_PART * len(terms), _OF_THE_ATOM * len(theirs))
            quoted = is_atom(entry) and len(theirs) >= 2 and theirs <= terms
            if quoted or len(gain) >= max(enough, 2) or (gain & rare and is_atom(entry)):
                chosen.append(entry)
                left -= gain
        return chosen

    def _atoms_behind(self, entries: list[Entry]) -> list[Entry]:
        inherited = [source for entry in entries if entry.role for source in entry.derived_from]
        behind = self._work.tx.entries.find(EVERY_ENTRY._replace(ids=inherited), "written")
        return [*(entry for entry in entries if not entry.role), *behind]

    def _with_survivors(self, atoms: Iterable[Entry]) -> list[Entry]:
        """An atom that was folded into another stands or falls with that one."""
        found: dict[str, Entry] = {}
        for atom in atoms:
            link: Entry | None = atom
            while link and link.id not in found:
                found[link.id] = link
                successor = link.superseded_by if is_folded(link) else None
                link = self._work.tx.entries.get(successor) if successor else None
        return list(found.values())


def terms_in(text: str) -> frozenset[str]:
    return frozenset(query_terms(text[:_COMPARED_CHARS]))


def is_telling(term: str) -> bool:
    """Whether two texts are unlikely to share this word by chance."""
    return len(term) >= (_TELLING_LETTERS if term.isalpha() else _TELLING_CODE)

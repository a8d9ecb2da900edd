"""What the user has said since an entry was saved that may change it."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import lru_cache
from itertools import islice

from carryover.entries.context import Work
from carryover.model.filters import EntryFilter
from carryover.model.records import CLAIMS, Entry
from carryover.model.retrieved import Retrieved, Said

# Older turns have been distilled, or else recall still finds them.
_RECENT = timedelta(days=60)
_TURNS, _SENTENCES = 100, 24
_SHORTEST, _LONGEST = 12, 240
# A longer message is mostly pasted.
_READ_CHARS = 1_500
_LEAST_TERMS = 2
# How like an entry a sentence must be, if it plainly goes back on something and if it only may.
_ENOUGH, _ENOUGH_IN_DOUBT = 0.55, 0.95


def with_said_since(work: Work, rows: Sequence[Retrieved]) -> list[Retrieved]:
    """Each row that makes a claim gets the latest of the user's sentences that may change it."""
    claims = {row.entry.id: row.entry for row in rows if _settled(row.entry)}
    earliest = min(filter(None, map(_settled, claims.values())), default=None)
    if earliest is None or work.project_id is None:
        return list(rows)
    since = max(earliest, work.now - _RECENT)
    where = EntryFilter(kinds=["turn"], by="user", project=work.project_id)
    keys = list(work.tx.entries.text_keys(where._replace(since=since), _TURNS).values())
    if not keys:
        return list(rows)
    turns = work.tx.passing(where).entries(keys)
    said = _bearing(work, list(claims.values()), [turns[key] for key in keys])
    return [row._replace(said_since=said.get(row.entry.id)) for row in rows]


def _settled(entry: Entry) -> datetime | None:
    """When a claim was last said or checked. What came before that is accounted for."""
    if entry.kind not in CLAIMS or entry.status != "active" or entry.temporal == "historical":
        return None
    return max(filter(None, (entry.last_said, entry.verified)), default=None)


def _bearing(work: Work, claims: Sequence[Entry], turns: Sequence[Entry]) -> dict[str, Said]:
    # Imported here, since a hook has no use for them in a project with no later turns.
    from carryover.entries.look_alikes import likeness, share_a_word, shared_words, weighed_words
    from carryover.text.changes import overturns

    every = (
        Said(turn.id, sentence, turn.at)
        for turn in turns
        if turn.at
        for sentence in _news_in(turn.content[:_READ_CHARS])
    )
    sentences, texts = list(islice(every, _SENTENCES)), [claim.content for claim in claims]
    cosines = work.context.searcher.closeness(work.tx, [said.content for said in sentences], claims)
    found: dict[str, Said] = {}
    for said, row in zip(sentences, cosines, strict=True):
        # Weighing the words takes a look-up, and most sentences have none in common.
        words = weighed_words(work, said.content) if share_a_word(said.content, texts) else {}
        shares = shared_words(words, texts)
        score, place = max(
            (likeness(*each), p) for p, each in enumerate(zip(row, shares, strict=True))
        )
        claim, settled = claims[place], _settled(claims[place])
        is_like = score >= (_ENOUGH if overturns(said.content) else _ENOUGH_IN_DOUBT)
        if is_like and settled and said.at > settled and said.turn not in claim.derived_from:
            found.setdefault(claim.id, said)
    return found


@lru_cache(maxsize=4 * _TURNS)
def _news_in(message: str) -> list[str]:
    """The sentences that may tell of a change. Every search looks through the same messages."""
    from carryover.search.text import query_terms
    from carryover.text.changes import overturns, tells_of_change

    return [
        sentence
        for sentence in map(str.strip, re.split(r"(?<=[.!。])\s|\n", message))
        if _SHORTEST <= len(sentence) <= _LONGEST and not sentence.endswith("?")
        if overturns(sentence) or tells_of_change(sentence)
        if len(set(query_terms(sentence)) - {"let"}) >= _LEAST_TERMS
    ]

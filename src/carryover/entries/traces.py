"""Where else in a store the words of an entry are, and what to do about each place."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import timedelta
from typing import Any, NamedTuple

from carryover.entries.words import Words, says_enough, sentences_of, terms_in
from carryover.model.filters import EVERY_ENTRY, EntryFilter
from carryover.model.records import EVENTS, KNOWLEDGE, UNASKED, Entry
from carryover.search.text import index_terms
from carryover.store.records.columns import batches
from carryover.store.transaction import Transaction

# The fields of an entry that another's words can be in.
WORDED = ("content", "title", "rationale", "quote", "metadata", "tags", "entities")
# These would mean something else with words cut out, so an entry that has them there is listed.
_NAMING = ("sources", "paths", "guard", "by", "domain", "channel", "external_id")

_MEMORIES = EVERY_ENTRY._replace(kinds=KNOWLEDGE, roles=[None])
_TURNS = EVERY_ENTRY._replace(kinds=["turn"])
_MATCHES = 2_000
_USES_CHECKED = 200
# A word that is in more turns of other conversations is a part of how the user talks.
_FEW_TURNS = 8
# An agent saves what it was told within the exchange, and this is a long one.
_EXCHANGE = timedelta(hours=1)


class Traces(NamedTuple):
    words: Words
    # These say little else, and go whole.
    repeats: list[Entry]
    # These lose the words and keep the rest. Each id has what to make of a version's text.
    cuts: dict[str, Callable[[Entry], Entry]]
    # These only may be copies, so the user decides.
    possible: list[Entry]


def find_traces(
    tx: Transaction,
    erased: Sequence[Entry],
    going: Iterable[str],
    texts: Sequence[str] = (),
    asked_in: str | None = None,
    *,
    in_conversations: bool = True,
) -> Traces:
    """Of the words of `erased` and of `texts`, in all but the entries that are `going` anyway."""
    gone = set(going)
    said = [*texts, *wordings(tx, erased)]
    plain, named, unnamed = (Words(some, lambda term: False) for some in (said, texts, ()))
    applying = _where_they_apply(EVERY_ENTRY, () if texts else erased)
    told = _sources(tx, erased, _matching(tx, plain, applying), plain)
    told_in = {entry.session for entry in (*told.values(), *erased)} - {None}
    words = Words(said, lambda term: _is_unused(tx, term, gone, told_in))
    traces = Traces(words, [], {}, [])
    if not words.statements:
        return traces
    found = _matching(tx, words, applying) | _by_id(tx, _parts_of_scenes(tx, erased))
    found |= {entry.id: entry for entry in _unindexed(tx, words, named)}
    sources = _sources(tx, erased, found, words) if in_conversations else {}
    if in_conversations:
        found |= sources | {entry.id: entry for entry in _summaries(tx, erased)}
    sessions = {entry.session for entry in sources.values()} | {e.session for e in erased}
    for entry in found.values():
        if entry.id in gone:
            continue
        if entry.role and entry.kind not in EVENTS:
            _trace_part(tx, traces, entry)
        elif in_conversations and entry.kind in EVENTS:
            is_theirs = entry.kind == "episode" and entry.session in sessions - {None}
            _trace_event(tx, traces, entry, entry.id in sources or is_theirs)
        elif in_conversations:
            is_here = entry.scope == "global" or entry.project == asked_in
            sure = words if entry.origin in UNASKED and not entry.verified else named
            _trace_memory(tx, traces, entry, sure if is_here else unnamed)
    return traces


def wordings(tx: Transaction, entries: Iterable[Entry]) -> list[str]:
    """All that the entries have ever said, and the words that they were taken from."""
    versions = (version.entry for entry in entries for version in tx.versions.history(entry.id))
    said = (text for v in versions if _is_a_statement(v) for text in (v.content, v.quote))
    return list(dict.fromkeys(filter(None, said)))


def _is_a_statement(entry: Entry) -> bool:
    """A handoff only quotes others, and a turn may be no more than "go on"."""
    return entry.role != "handoff" and (entry.kind not in EVENTS or says_enough(entry.content))


def _trace_part(tx: Transaction, traces: Traces, part: Entry) -> None:
    """A scene's bullet, or a rule of the persona, is one statement under some headings."""
    words = traces.words

    def cut(version: Entry) -> Entry:
        return version._replace(metadata=_edited(version.metadata, words.without_lost))

    # A word that no memory has any more can only have come from the one that goes.
    if words.cut(part.content) != part.content or (
        words.has_lost(part.content) and (part.role == "scene" or not part.derived_from)
    ):
        traces.repeats.append(part)
        return
    if _changes_any(tx, part, cut):
        traces.cuts[part.id] = cut
    if words.may_be_in(part.content):
        traces.possible.append(part)


def _trace_event(tx: Transaction, traces: Traces, entry: Entry, is_source: bool) -> None:
    def cut_text(text: str) -> str:
        rest = traces.words.cut(text, is_source=is_source)
        # An echo may be in any words. The rest of the user's own message is about other things.
        is_echo = is_source and (entry.by != "user" or rest == text)
        return traces.words.without_lost(rest) if is_echo else rest

    def cut(version: Entry) -> Entry:
        return _with_edit(version, cut_text)

    if _changes_any(tx, entry, cut):
        traces.cuts[entry.id] = cut
    left = cut(entry).content
    words = traces.words
    is_near = is_source and (words.may_be_in(left) or words.has_unused(left))
    if is_near or words.has_lost(left) or words.resembles(left):
        traces.possible.append(entry)


def _trace_memory(tx: Transaction, traces: Traces, entry: Entry, named: Words) -> None:
    """Another memory loses only the `named` words, and is otherwise the user's to judge."""
    words = traces.words

    def cut(version: Entry) -> Entry:
        version = _with_edit(version, named.cut)
        return version._replace(quote=version.quote and words.cut(version.quote))

    is_changed = cut(entry).content != entry.content
    if is_changed and all(named.cut(one) != one for one in sentences_of(entry.content)):
        traces.repeats.append(entry)
        return
    if _changes_any(tx, entry, cut) or _is_in_a_note(tx, entry, words):
        traces.cuts[entry.id] = cut
    kept = cut(entry)
    earlier = (cut(version.entry).content for version in tx.versions.history(entry.id))
    if (
        any(words.may_be_in(text) for text in (kept.content, kept.title, kept.rationale) if text)
        or any(words.cut(text) != text for text in earlier)
        or _has_in(entry, _NAMING, named)
    ):
        traces.possible.append(entry)


def _has_in(entry: Entry, fields: Sequence[str], words: Words) -> bool:
    texts = _texts_in([getattr(entry, name) for name in fields])
    return any(words.cut(text) != text for text in texts)


def _texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _texts_in(item)


def _changes_any(tx: Transaction, entry: Entry, edit: Callable[[Entry], Entry]) -> bool:
    return any(edit(v.entry) != v.entry for v in reversed(tx.versions.history(entry.id)))


def _is_in_a_note(tx: Transaction, entry: Entry, words: Words) -> bool:
    return any(v.note and words.cut(v.note) != v.note for v in tx.versions.history(entry.id))


def _with_edit(entry: Entry, edit: Callable[[str], str]) -> Entry:
    return entry._replace(**{name: _edited(getattr(entry, name), edit) for name in WORDED})


def _edited(value: Any, edit: Callable[[str], str]) -> Any:
    if isinstance(value, str):
        return edit(value)
    if isinstance(value, Mapping):
        return {name: _edited(item, edit) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(_edited(item, edit) for item in value)
    return value


def _matching(tx: Transaction, words: Words, applying: Sequence[EntryFilter]) -> dict[str, Entry]:
    """What has enough of a statement. A commonplace is its own only where its entry applied."""
    texts = {
        match.text
        for term in words.lost()
        for match in tx.keywords.search([term], EVERY_ENTRY, _MATCHES)
    }
    for statement in words.statements:
        terms = sorted(statement.terms)
        for where in [EVERY_ENTRY] if words.is_particular(statement) else applying:
            matches = [match.text for match in tx.keywords.search(terms, where, _MATCHES)]
            held = tx.keywords.held(terms, matches)
            texts |= {text for text, shared in held.items() if statement.could_be_in(len(shared))}
    return {entry.id: entry for entry in tx.entries.by_text(sorted(texts), EVERY_ENTRY).values()}


def _unindexed(tx: Transaction, words: Words, named: Words) -> Iterator[Entry]:
    """Memories that have the words where no search looks: in their history, or a small field."""
    for entry in _by_id(tx, tx.versions.reworded()).values():
        if entry.kind not in EVENTS:
            texts = (t for v in tx.versions.history(entry.id) for t in (v.entry.content, v.note))
            if any(text and words.cut(text) != text for text in texts):
                yield entry
    for entry in tx.entries.stream(_MEMORIES) if named.statements else ():
        if _has_in(entry, ("quote", "metadata", *_NAMING), named):
            yield entry


def _is_unused(tx: Transaction, term: str, gone: set[str], told_in: set[str | None]) -> bool:
    """Whether no memory that stays has a term, and other conversations hardly do."""

    def users(where: EntryFilter) -> Iterator[Entry]:
        texts = [match.text for match in tx.keywords.search([term], where, _USES_CHECKED)]
        return (e for e in tx.entries.by_text(texts, where).values() if e.id not in gone)

    if any(term in index_terms(memory.content) for memory in users(_MEMORIES)):
        return False
    return sum(turn.session not in told_in for turn in users(_TURNS)) <= _FEW_TURNS


def _parts_of_scenes(tx: Transaction, erased: Sequence[Entry]) -> Iterator[str]:
    """A heading is in no index, so each part that may stand under one is read."""
    parts = EVERY_ENTRY._replace(roles=["scene", "bullet", "persona", "doctrine"])
    for where in _where_they_apply(parts, erased):
        yield from tx.entries.numbers(where)


def _summaries(tx: Transaction, erased: Sequence[Entry]) -> Iterator[Entry]:
    """A handoff's earlier versions are in no search, and nor are the quotes of other memories."""
    for where in _where_they_apply(EVERY_ENTRY._replace(roles=["handoff"]), erased):
        yield from tx.entries.stream(where)
    for session in {entry.session for entry in erased} - {None}:
        yield from tx.entries.find(EVERY_ENTRY._replace(session=session, kinds=KNOWLEDGE))


def _where_they_apply(where: EntryFilter, erased: Sequence[Entry]) -> list[EntryFilter]:
    projects = {entry.project if entry.scope == "project" else None for entry in erased}
    if not projects or None in projects:
        return [where]
    return [where._replace(project=project, with_global=True) for project in projects]


def _sources(
    tx: Transaction, erased: Sequence[Entry], found: Mapping[str, Entry], words: Words
) -> dict[str, Entry]:
    """The turns in which it was said, and the answers to them, which echo it in any words."""
    cited = _by_id(tx, (source for entry in erased for source in entry.derived_from))
    said = [
        *(turn for turn in cited.values() if turn.kind == "turn"),
        *(turn for entry in erased for turn in _prompts_behind(tx, entry)),
    ]
    repeating = (
        turn
        for turn in found.values()
        if turn.kind == "turn" and turn.by == "user" and words.cut(turn.content) != turn.content
    )
    sources: dict[str, Entry] = {}
    for turn in [*said, *repeating]:
        sources |= {turn.id: turn} | {answer.id: answer for answer in _answers_to(tx, turn)}
    return sources


def _prompts_behind(tx: Transaction, entry: Entry) -> Iterator[Entry]:
    """What the user had just said, each time that an agent saved the entry."""
    if entry.origin != "own" or entry.kind in EVENTS:
        return
    for version in tx.versions.history(entry.id):
        if version.action in ("created", "confirmed", "edited", "updated"):
            then = version.recorded + timedelta(microseconds=1)
            recent = _TURNS._replace(project=entry.project, since=then - _EXCHANGE, before=then)
            prompt = tx.entries.first(recent._replace(by="user"))
            if prompt and terms_in(prompt.content) & terms_in(version.entry.content):
                yield prompt


def _answers_to(tx: Transaction, prompt: Entry) -> Iterator[Entry]:
    if prompt.session is None or prompt.by != "user":
        return
    later = _TURNS._replace(session=prompt.session, since=prompt.at)
    is_after = False
    for turn in tx.entries.find(later, "oldest"):
        if is_after and turn.by == "user":
            return
        if is_after:
            yield turn
        is_after = is_after or turn.id == prompt.id


def _by_id(tx: Transaction, ids: Iterable[str]) -> dict[str, Entry]:
    found = (tx.entries.find(EVERY_ENTRY._replace(ids=batch)) for batch in batches(list(ids)))
    return {entry.id: entry for batch in found for entry in batch}

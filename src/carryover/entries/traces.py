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
WORDED = ("content", "title", "rationale", "quote", "metadata")

_MEMORIES = EVERY_ENTRY._replace(kinds=KNOWLEDGE, roles=[None])
_TURNS = EVERY_ENTRY._replace(kinds=["turn"])
_MATCHES = 2_000
_USES_CHECKED = 200
# An agent saves what it was told within the exchange, and this is a long one.
_EXCHANGE = timedelta(hours=1)
_ANSWERS = 5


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
    words = Words([*texts, *wordings(tx, erased)], lambda term: _is_unused(tx, term, gone))
    named, unnamed = (Words(some, lambda term: False) for some in (texts, ()))
    traces = Traces(words, [], {}, [])
    if not words.statements:
        return traces
    found = _matching(tx, words) | _by_id(tx, _parts_of_scenes(tx, erased))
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
    if traces.words.may_be_in(left) or (is_source and traces.words.has_unused(left)):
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
    if _changes_any(tx, entry, cut):
        traces.cuts[entry.id] = cut
    kept = cut(entry)
    if any(words.may_be_in(text) for text in (kept.content, kept.title, kept.rationale) if text):
        traces.possible.append(entry)


def _changes_any(tx: Transaction, entry: Entry, edit: Callable[[Entry], Entry]) -> bool:
    return any(edit(v.entry) != v.entry for v in reversed(tx.versions.history(entry.id)))


def _with_edit(entry: Entry, edit: Callable[[str], str]) -> Entry:
    return entry._replace(**{name: _edited(getattr(entry, name), edit) for name in WORDED})


def _edited(value: Any, edit: Callable[[str], str]) -> Any:
    if isinstance(value, str):
        return edit(value)
    if isinstance(value, Mapping):
        return {name: _edited(item, edit) for name, item in value.items()}
    return [_edited(item, edit) for item in value] if isinstance(value, list) else value


def _matching(tx: Transaction, words: Words) -> dict[str, Entry]:
    texts = {
        match.text
        for statement in words.statements
        for match in tx.keywords.search(sorted(statement.terms), EVERY_ENTRY, _MATCHES)
    }
    return {entry.id: entry for entry in tx.entries.by_text(sorted(texts), EVERY_ENTRY).values()}


def _is_unused(tx: Transaction, term: str, gone: set[str]) -> bool:
    matches = tx.keywords.search([term], _MEMORIES, _USES_CHECKED)
    users = tx.entries.by_text([match.text for match in matches], _MEMORIES).values()
    return not any(e.id not in gone and term in index_terms(e.content) for e in users)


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
            prompts = (t for t in tx.entries.find(recent, limit=_ANSWERS) if t.by == "user")
            prompt = next(prompts, None)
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

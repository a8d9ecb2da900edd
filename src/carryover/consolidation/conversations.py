"""The conversations that a run is handed: unread turns, the newest session first."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from carryover.briefing.unread import Bookmark, client_of, turns, unread_sessions
from carryover.consolidation.excerpts import answer_excerpts, prompt_excerpt
from carryover.entries import retrieve
from carryover.entries.context import Work
from carryover.entries.order import newest_first
from carryover.model.filters import EntryFilter
from carryover.model.ids import short_id
from carryover.model.records import CLAIMS, Entry
from carryover.model.replies import Reply, clipped, compact, day, fitting, size_of
from carryover.text.tiers import is_guessed

_TURNS_AT_ONCE = 1_000
_PROMPT_CHARS = 9_000
_HANDOFF_CHARS = 1_500
_KNOWN_CHARS = 300
_KNOWN_SHARE = 5
_KNOWN_FOR_A_PROMPT = 3
_RULES_KNOWN = 30
_QUERY_CHARS = 1_000

# Whether the conversations of a client may go to this run.
Accepts = Callable[[str | None], bool]


class Conversations(NamedTuple):
    rows: list[Reply]
    messages: list[Entry]
    # Stored entries that the messages may repeat or replace.
    known: list[Entry]
    handoff: Entry | None
    # Where reading stands once these are read, and how many sessions that leaves for such a run.
    bookmark: Bookmark
    sessions_left: int


class _Stretch(NamedTuple):
    """One of the user's messages, or all that the agent said between two of them."""

    through: int
    excerpts: list[tuple[Entry, str]]


def read_conversations(work: Work, room: int, accepts: Accepts) -> Conversations:
    behind = unread_sessions(work)
    latest = latest_turns(work, behind)
    behind = {session: behind[session] for session in latest}
    wanted = [session for session in latest if accepts(client_of(work, session))]
    handoff = _latest_handoff(work)
    rows: list[Reply] = []
    messages: list[Entry] = []
    left = room - room // _KNOWN_SHARE
    for session in wanted:
        row = _heading(work, latest[session], behind[session], handoff)
        left -= size_of(row)
        unread = work.tx.entries.numbered(turns(work, session, behind[session]), _TURNS_AT_ONCE)
        for stretch in _stretches(unread, min(_PROMPT_CHARS, room // 2)):
            shown = [_message_row(*each) for each in stretch.excerpts]
            left -= size_of(shown)
            if left < 0 and messages and shown:
                break
            row["messages"] += shown
            messages += [turn for turn, _ in stretch.excerpts]
            behind[session] = stretch.through
        if row["messages"]:
            rows.append(row)
        else:
            left += size_of(row)
        if work.tx.entries.first(turns(work, session, behind[session])):
            row["continues"] = True
            break
        del behind[session]
    return Conversations(
        rows,
        messages,
        _known(work, messages, min(room - size_of(rows), room // _KNOWN_SHARE)),
        handoff if any("handoff" in row for row in rows) else None,
        Bookmark(work.tx.log.cursor().number, behind),
        sum(session in behind for session in wanted),
    )


def latest_turns(work: Work, unread: dict[str, int]) -> dict[str, Entry]:
    """The last unread turn of each session that still has one, the newest first."""
    found = (work.tx.entries.first(turns(work, *each)) for each in unread.items())
    return {turn.session or "": turn for turn in newest_first(work.tx, filter(None, found))}


def known_row(entry: Entry) -> Reply:
    return compact(
        entry_id=short_id(entry.id),
        kind=entry.kind,
        content=clipped(entry.content, _KNOWN_CHARS),
        added=day(entry.last_said),
        unconfirmed=is_guessed(entry),
    )


def _heading(work: Work, latest: Entry, after: int, handoff: Entry | None) -> Reply:
    """`before` ends the turn that the first message may reply to, which an earlier run read."""
    read = turns(work, latest.session)._replace(changed_through=after)
    last = work.tx.entries.first(read) if after else None
    is_handed_off = handoff and handoff.session == latest.session
    return compact(
        session=short_id(latest.session or ""),
        date=day(latest.at),
        handoff=handoff and is_handed_off and handoff.content,
        before=last and last.by == "assistant" and answer_excerpts([last.content])[0],
    ) | {"messages": []}


def _latest_handoff(work: Work) -> Entry | None:
    """The one that the next session will be briefed with, if it is short enough to show whole."""
    latest = work.tx.entries.first(EntryFilter(roles=["handoff"], project=work.project_id))
    return latest if latest and size_of(latest.content) <= _HANDOFF_CHARS else None


def _stretches(unread: Sequence[tuple[int, Entry]], prompt_chars: int) -> Iterator[_Stretch]:
    """What a script or a third person said is passed over, and so is the answer to it."""
    asked_by: str | None = "user"
    following = {number: turn.content for (number, _), (_, turn) in pairwise(unread)}
    for by, group in groupby(unread, key=lambda row: row[1].by):
        numbers, said = zip(*group, strict=True)
        if by == "user":
            for number, turn in zip(numbers, said, strict=True):
                yield _Stretch(number, [(turn, prompt_excerpt(turn.content, prompt_chars))])
        elif by == "assistant" and asked_by == "user":
            texts = answer_excerpts([turn.content for turn in said], following.get(numbers[-1]))
            excerpts = zip(said, texts, strict=True)
            yield _Stretch(numbers[-1], [(turn, text) for turn, text in excerpts if text])
        else:
            yield _Stretch(numbers[-1], [])
        asked_by = by


def _message_row(turn: Entry, excerpt: str) -> Reply:
    return {"entry_id": short_id(turn.id), "role": turn.by, "content": excerpt}


def _known(work: Work, messages: Sequence[Entry], room: int) -> list[Entry]:
    """Those closest to any message, and then the rules, which may be restated in any words."""
    where = work.applying._replace(kinds=(*CLAIMS, "error"), roles=[None])
    if not messages or not work.tx.entries.first(where, "written"):
        return []
    close = [
        row
        for turn in messages
        for row in retrieve.search(
            work, [turn.content[:_QUERY_CHARS]], where, _KNOWN_FOR_A_PROMPT, effort="fast"
        ).rows
        if turn.by == "user" or row.strong
    ]
    close.sort(key=lambda row: -row.confidence)
    rules = where._replace(kinds=["constraint", "preference"])
    rows = [*close, *retrieve.listed(work, rules, "important", _RULES_KNOWN)]
    entries = list({row.entry.id: row.entry for row in rows}.values())
    return entries[: len(fitting(map(known_row, entries), room))]

"""Memory Crystal's Obsidian mirror: a folder of notes for each store, and daily logs."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from functools import partial
from itertools import islice
from typing import Any

from carryover.model.dialects import CRYSTAL_KINDS, rating_of
from carryover.transfer.fields import memory_of
from carryover.transfer.files import number_in
from carryover.transfer.items import NO_PROJECT, AnyItem, Skipped
from carryover.transfer.notes import Note, messages_in, notes_in
from carryover.transfer.source import NOTE_SUFFIXES, Format, Source

_STORES = ("sensory", "episodic", "semantic", "procedural", "prospective")
_NOTES_SAMPLED = 5
_LOG = re.compile(r"\A\s*# Conversation Log \W (\d{4}-\d\d-\d\d)")
_LOGGED = re.compile(r"## \[([^\]\n]{1,20})\] (USER|AI)(?: \((.{0,200})\))?(?: \W (.{0,200}))?")
_EXCHANGE = re.compile(r"(?s)(?:User: (.*?))?(?:(?:\A|\n\n)Assistant: (.*))?")


def fits(source: Source) -> bool:
    path = source.path
    if not (path.is_dir() or source.suffix in NOTE_SUFFIXES or source.opening.startswith("---")):
        return False
    places = [place for place in (*(path / n for n in (*_STORES, "logs")), path) if place.exists()]
    samples = (note for place in places for note in islice(notes_in(place), _NOTES_SAMPLED))
    return any(isinstance(n, Note) and (_is_memory(n) or _LOG.match(n.body)) for n in samples)


def read(source: Source) -> Iterator[AnyItem]:
    memory = partial(memory_of, dates=source.dates, project=NO_PROJECT)
    for note in notes_in(source.path):
        if isinstance(note, Skipped):
            yield note
        elif _is_memory(note):
            whole = _fields(note)
            turns = list(_turns(whole))
            for fields in turns or [whole]:
                yield from memory(fields, note.name, cut_from=whole["content"] if turns else None)
        elif log := _LOG.match(note.body):
            for where, fields in _logged(note, log[1]):
                yield from memory(fields, where)
        else:
            advice = "Import other notes with --format markdown."
            yield Skipped(note.name, f"Memory Crystal didn't write it. {advice}")


FORMAT = Format(read, fits, takes_folders=True)


def _front(note: Note) -> dict[str, Any]:
    return {name.lower(): value for name, value in note.front.items()}


def _is_memory(note: Note) -> bool:
    front = _front(note)
    return str(front.get("store")).lower() in _STORES and "category" in front


def _channel(name: Any) -> Any:
    return None if name == "unknown" else name


def _turns(fields: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Of a note that only holds an exchange as it was captured."""
    store = fields["metadata"]["crystal"]["store"]
    exchange = _EXCHANGE.fullmatch(fields["content"] or "")
    if not (exchange and store == "sensory" and "auto-capture" in str(fields["tags"])):
        return
    # The first keeps the note's key, under which the whole exchange may be stored as a fact.
    key = fields["external_id"]
    for by, text in zip(("user", "assistant"), exchange.groups(), strict=True):
        if text:
            session = f"crystal:{fields['channel'] or ''}:{str(fields['at'])[:10]}"
            turn = {"content": text, "kind": "turn", "by": by, "title": None, "session": session}
            yield fields | turn | {"external_id": key}
            key = key and f"{key}:answer"


def _fields(note: Note) -> dict[str, Any]:
    front, text = _front(note), note.body.strip()
    title = front.get("title")
    if not title and text.startswith("# "):
        # The capture hook gives the title as a heading.
        title, _, text = text[2:].partition("\n")
    store, category = str(front["store"]).lower(), str(front["category"]).lower()
    numbers = {n: number_in(front.get(n)) for n in ("strength", "confidence", "valence", "arousal")}
    own = {"store": store, "category": category, "source": front.get("source"), **numbers}
    confidence = numbers["confidence"]
    return {
        "content": text.strip() or title,
        "kind": "goal" if store == "prospective" else CRYSTAL_KINDS.get(category, "fact"),
        "title": title,
        "tags": front.get("tags"),
        "at": front.get("createdat") or front.get("created"),
        "channel": _channel(front.get("channel")),
        "confidence": None if confidence is None else rating_of(confidence),
        "external_id": f"crystal:{front['id']}" if front.get("id") else None,
        "metadata": {"crystal": {name: v for name, v in own.items() if v is not None}},
    }


def _logged(note: Note, day: str) -> Iterator[tuple[str, dict[str, Any]]]:
    # An answer names no session, so it is of the last one that spoke in its channel.
    sessions: dict[str | None, str] = {}
    for where, header, text in messages_in(note, _LOGGED):
        clock, speaker, key, channel = header.groups()
        sessions[channel] = key or sessions.get(channel) or f"crystal:{channel or ''}:{day}"
        turn = {
            "content": text,
            "kind": "turn",
            "by": "user" if speaker == "USER" else "assistant",
            "at": _logged_at(day, clock),
            "session": sessions[channel],
            "channel": _channel(channel),
        }
        yield where, turn


def _logged_at(day: str, clock: str) -> str:
    """The log's day is UTC's and its times are local, so the local day may be the next or last."""
    with suppress(ValueError, OverflowError, OSError):
        utc_day, local = date.fromisoformat(day), time.fromisoformat(re.sub("^24", "00", clock))
        for shift in (0, -1, 1):
            at = datetime.combine(utc_day + timedelta(shift), local).astimezone(UTC)
            if at.date() == utc_day:
                return at.isoformat()
    return f"{day} {clock}"

"""Memory Crystal's Obsidian mirror: a note for each memory, in a folder for each store."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from carryover.model.dialects import CRYSTAL_KINDS, rating_of
from carryover.transfer.fields import memory_of
from carryover.transfer.files import number_in
from carryover.transfer.items import NO_PROJECT, AnyItem, Skipped
from carryover.transfer.notes import Note, notes_in
from carryover.transfer.times import Dates

_STORES = ("sensory", "episodic", "semantic", "procedural", "prospective")
_NOTES_SAMPLED = 5


def is_mirror(path: Path) -> bool:
    places = [place for place in (*(path / store for store in _STORES), path) if place.exists()]
    samples = (note for place in places for note in islice(notes_in(place), _NOTES_SAMPLED))
    return any(isinstance(note, Note) and _is_memory(_front(note)) for note in samples)


def read(path: Path, dates: Dates) -> Iterator[AnyItem]:
    for note in notes_in(path):
        if isinstance(note, Skipped):
            yield note
        elif _is_memory(_front(note)):
            yield from memory_of(_fields(note), note.name, dates, project=NO_PROJECT)
        else:
            advice = "Import other notes with --format markdown."
            yield Skipped(note.name, f"Memory Crystal didn't write it. {advice}")


def _front(note: Note) -> dict[str, Any]:
    return {name.lower(): value for name, value in note.front.items()}


def _is_memory(front: dict[str, Any]) -> bool:
    return str(front.get("store")).lower() in _STORES and "category" in front


def _fields(note: Note) -> dict[str, Any]:
    front, text = _front(note), "\n".join(note.body).strip()
    title = front.get("title")
    if not title and text.startswith("# "):
        # Early versions gave the title as a heading.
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
        "at": front.get("createdat"),
        "channel": None if front.get("channel") == "unknown" else front.get("channel"),
        "confidence": None if confidence is None else rating_of(confidence),
        "external_id": f"crystal:{front['id']}" if front.get("id") else None,
        "metadata": {"crystal": {name: v for name, v in own.items() if v is not None}},
    }

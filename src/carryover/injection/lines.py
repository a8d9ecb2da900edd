"""Entries as the lines of an injection: escaped, attributed, and marked if they may be stale."""

from collections.abc import Iterator, Sequence

from carryover.entries.trust import Trust
from carryover.injection.occasions import Cause, Reason, mark_of
from carryover.model.ids import short_id
from carryover.model.records import Entry
from carryover.model.retrieved import Retrieved
from carryover.search.text import index_terms
from carryover.text.quoting import preview, quoted

# A prompt can't wait long for git. What it hasn't proved by then is labelled as unproven.
GIT_SECONDS = 0.1

_AUTHOR_CHARS = 40
_WORDS_RECORDED = 8


def block(tag: str, heading: str, lines: Sequence[str]) -> str:
    """Capture knows our own text by a tag that starts with `carryover-`."""
    return "\n".join([f"<carryover-{tag}>", heading, *lines, f"</carryover-{tag}>"])


def stated(trust: Trust, entry: Entry, content: str | None = None) -> str:
    title = f"{entry.title}: " if entry.title and entry.title not in entry.content else ""
    labels = "; ".join(_labels(trust, entry))
    tail = f"({labels}) [{short_id(entry.id)}]" if labels else f"[{short_id(entry.id)}]"
    return f"{quoted(title + (content or entry.content))} {tail}"


def reason_for(hit: Retrieved, cause: Cause, terms: set[str], by_meaning: bool) -> Reason:
    words = hit.entry.content.split()
    matching = {word.lower(): p for p, word in enumerate(words) if terms & set(index_terms(word))}
    places = sorted(matching.values())[:_WORDS_RECORDED]
    mark = mark_of(hit.entry.content)
    return Reason(hit.entry.id, cause, mark, round(hit.confidence, 2), by_meaning, places)


def _labels(trust: Trust, entry: Entry) -> Iterator[str]:
    if entry.origin not in ("own", "consolidated"):
        yield quoted(entry.origin)
    if entry.by:
        yield f"by {quoted(preview(entry.by, _AUTHOR_CHARS))}"
    if entry.temporal == "historical":
        yield "a record of the past"
    yield from trust.labels(entry)

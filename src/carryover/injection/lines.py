"""Entries as the lines of an injection: escaped, dated, attributed and marked if in doubt."""

from collections.abc import Iterator, Sequence

from carryover.injection.requests import Cause, Reason, mark_of
from carryover.model.ids import short_id
from carryover.model.replies import day
from carryover.model.retrieved import Retrieved
from carryover.search.text import index_terms
from carryover.text.quoting import preview, quoted
from carryover.text.warnings import warnings_on

# A prompt can't wait long for git. What it hasn't proved by then is labelled as unproven.
GIT_SECONDS = 0.1

_AUTHOR_CHARS = 40
_WORDS_RECORDED = 8


def block(tag: str, heading: str, lines: Sequence[str]) -> str:
    """Capture knows our own text by a tag that starts with `carryover-`."""
    return "\n".join([f"<carryover-{tag}>", heading, *lines, f"</carryover-{tag}>"])


def stated(row: Retrieved, content: str | None = None) -> str:
    entry = row.entry
    title = f"{entry.title}: " if entry.title and entry.title not in entry.content else ""
    labels = "; ".join(_labels(row))
    return f"{quoted(title + (content or entry.content))} ({labels}) [{short_id(entry.id)}]"


def reason_for(row: Retrieved, cause: Cause, terms: set[str], by_meaning: bool) -> Reason:
    words = row.entry.content.split()
    matching = {word.lower(): p for p, word in enumerate(words) if terms & set(index_terms(word))}
    places = sorted(matching.values())[:_WORDS_RECORDED]
    mark = mark_of(row.entry.content)
    return Reason(row.entry.id, cause, mark, round(row.bearing, 2), by_meaning, places)


def _labels(row: Retrieved) -> Iterator[str]:
    entry = row.entry
    yield day(entry.last_said) or "undated"
    if entry.origin not in ("own", "consolidated", "distilled") and entry.kind != "episode":
        yield quoted(entry.origin)
    if entry.by == "assistant":
        yield "an agent's finding"
    elif entry.by:
        yield f"by {quoted(preview(entry.by, _AUTHOR_CHARS))}"
    if entry.temporal == "historical":
        yield "a record of the past"
    yield from warnings_on(row)

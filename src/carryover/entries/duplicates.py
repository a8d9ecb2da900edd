"""Whether a statement is stored already, and what a repeat adds to the entry that has it."""

from collections.abc import Iterable, Iterator, Sequence

from carryover.entries.context import Work
from carryover.entries.references import may_change
from carryover.entries.topics import GENERAL
from carryover.entries.trust import Trust
from carryover.git.checkout import TRUNKS
from carryover.model.filters import EntryFilter
from carryover.model.records import EVENTS, Entry
from carryover.text.literals import literals_differ
from carryover.text.sameness import fingerprint, leanings, restates, told_apart

_SAME_TEXTS = 50
_FILLED_IN = ("title", "rationale", "domain", "due", "shelf_life", "temporal", "guard")
_DEFAULT_RATING = 3


def with_same_text(work: Work, text: str, where: EntryFilter) -> list[Entry]:
    """The entries that have this text, give or take case, spacing and end punctuation."""
    same = where._replace(fingerprint=fingerprint(text))
    return work.tx.entries.find(same, "written", _SAME_TEXTS)


def with_same_key(work: Work, external_id: str, project: str | None) -> Entry | None:
    keyed = EntryFilter(statuses=None, external_id=external_id, with_withheld=True)
    return next((e for e in work.tx.entries.find(keyed, "written") if e.project == project), None)


def can_be_duplicate(entry: Entry) -> bool:
    """A caller's key must stay findable, a map belongs to its topic, and events do recur."""
    return not (entry.external_id or entry.role) and entry.kind not in (*EVENTS, "map")


def saying_the_same(
    work: Work, entry: Entry, topic: str | None, others: Iterable[Entry]
) -> Iterator[Entry]:
    """The others that make the same statement as an entry that is to go under `topic`."""
    mark = fingerprint(entry.content)
    for other in others:
        if other.kind != entry.kind or other.scope not in ("global", entry.scope):
            continue
        is_alike = fingerprint(other.content) == mark or restates(entry.content, other.content)
        if is_alike and not _is_about_another(work, other, entry, topic):
            yield other


def duplicates_among(work: Work, entries: Iterable[Entry]) -> list[list[Entry]]:
    """Each set of stored entries with one text, of which any could stand for the others."""
    groups: dict[object, list[Entry]] = {}
    for entry in entries:
        # What a side branch repeats must not take the place of what holds everywhere.
        branch = None if entry.scope == "global" or entry.branch in TRUNKS else entry.branch
        applies = (entry.scope, entry.channel, branch, _is_history(entry))
        groups.setdefault((fingerprint(entry.content), entry.kind, applies), []).append(entry)
    alike = (group for group in groups.values() if len(group) > 1)
    return [part for group in alike for part in _by_subject(work, group) if len(part) > 1]


def takes_repeat(work: Work, original: Entry, repeat: Entry) -> bool:
    """Whether an entry that says the same applies wherever the repeat would."""
    if original.id in repeat.supersedes or original.superseded_by:
        return False
    if original.channel != repeat.channel or not may_change(work, original):
        return False
    if _is_history(original) != _is_history(repeat):
        return False
    # On a trunk the original is adopted; another side branch needs an entry of its own.
    on_trunk = original.branch in TRUNKS or repeat.branch in TRUNKS
    return on_trunk or not Trust(work).is_unmerged(original)


def with_repeat(original: Entry, repeat: Entry) -> Entry:
    """The entry with whatever the repeat adds. A repeat never verifies it."""
    cited = {source.reference: source for source in original.sources}
    cited |= {s.reference: s for s in repeat.sources if s.fingerprint or s.reference not in cited}
    ratings = {
        name: rating
        for name in ("importance", "confidence")
        if (rating := getattr(repeat, name)) != _DEFAULT_RATING
    }
    merged = original._replace(
        tags=tuple(dict.fromkeys(original.tags + repeat.tags)),
        entities=tuple(dict.fromkeys(original.entities + repeat.entities)),
        paths=tuple(dict.fromkeys(original.paths + repeat.paths)),
        sources=tuple(cited.values()),
        supersedes=tuple(dict.fromkeys(original.supersedes + repeat.supersedes)),
        metadata={**original.metadata, **repeat.metadata},
        **ratings | {name: getattr(repeat, name) or getattr(original, name) for name in _FILLED_IN},
    )
    if repeat.branch in TRUNKS and original.branch not in (None, *TRUNKS):
        # What a branch taught has now been said of the trunk too.
        return merged._replace(branch=repeat.branch, commit=repeat.commit)
    return merged


def _is_history(entry: Entry) -> bool:
    return entry.temporal == "historical"


def _by_subject(work: Work, entries: Sequence[Entry]) -> Iterable[list[Entry]]:
    topics = work.tx.topics.by_id(entry.topic for entry in entries if entry.topic).values()
    names: dict[str | None, str] = {t.id: t.name for t in topics if t.name != GENERAL}
    # An entry that leans on nothing would fit every part, so parts are by equal leanings.
    parts: dict[object, list[Entry]] = {}
    for entry in entries:
        part = parts.setdefault(tuple(leanings(entry, names.get(entry.topic)).items()), [])
        if not (part and literals_differ(part[0].content, entry.content)):
            part.append(entry)
    return parts.values()


def _is_about_another(work: Work, other: Entry, entry: Entry, topic: str | None) -> bool:
    """Whether an entry that is to go under `topic`, a name or an id, only reads like the other."""
    filed = work.tx.topics.get(other.topic) if other.topic and topic else None
    is_elsewhere = filed and filed.name != GENERAL and not filed.id.startswith(topic or "")
    return told_apart(other, entry, (filed.name if filed and is_elsewhere else None, topic))


def is_folded(entry: Entry) -> bool:
    """Whether consolidation retired it as redundant, which doesn't make it untrue."""
    return entry.status != "active" and bool(entry.metadata.get("folded"))

"""Lessons that the user has learned in several projects, and that might belong to all of them."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from carryover.entries.context import Context, Work
from carryover.entries.duplicates import with_same_text
from carryover.entries.edit import move, replace, require_active
from carryover.entries.references import find_own
from carryover.entries.topics import GENERAL
from carryover.model.filters import EntryFilter
from carryover.model.ids import short_id
from carryover.model.records import Entry, Kind
from carryover.model.replies import Reply, compact
from carryover.search.text import query_terms
from carryover.store.records.state import Personal
from carryover.text.conflicts import disagree
from carryover.text.quoting import preview
from carryover.text.sameness import content_words, overlap, restates

# Where `checkpoint` keeps what it did, the candidates that it found included.
RECEIPTS = Personal("checkpoints")

_RECEIPTS_READ = 100
_LESSONS: tuple[Kind, ...] = ("fact", "pattern", "error")
_SEEDS = 300
_SEEDS_SEARCHED = 50
_TERMS_SEARCHED = 5
_CANDIDATES = 5
_COPIES = 8
_SHARED_WORDS = 0.8
_LESSON_CHARS = 2_000
_PREVIEW_CHARS = 300
_DEFAULT_TARGET = "cross-project lessons"


def promotion_candidates(
    work: Work, topics: Sequence[str], *, search: bool = True, most: int | None = _CANDIDATES
) -> list[list[Entry]]:
    """Each a lesson of these topics with its copies, the best wording first. Moves nothing.

    Without `search`, only equal texts are copies.
    """
    has_others = any(project.id != work.project_id for project in work.tx.projects.all())
    if not (has_others and topics):
        return []
    seeds = EntryFilter(topics=topics, origins=["own"], scope="project")
    return repeated_lessons(
        work, seeds, _project_of, lambda entry: entry.origin == "own", search, most
    )


def reported_candidates(work: Work) -> list[list[str]]:
    """The ids of each promotion candidate that the latest checkpoints gave."""
    receipts = work.tx.state.latest(RECEIPTS, _RECEIPTS_READ).values()
    return [ids for receipt in receipts for ids in receipt["candidates"]]


def repeated_lessons(
    work: Work,
    seeds: EntryFilter,
    home_of: Callable[[Entry], str | None],
    is_own: Callable[[Entry], bool],
    search: bool = True,
    most: int | None = _CANDIDATES,
) -> list[list[Entry]]:
    """The lessons that have copies in several homes. A copy with no home is promoted already."""
    if work.place.mode == "isolated":
        return []

    def homes(copies: Iterable[Entry]) -> int:
        return len(set(map(home_of, copies)))

    lessons = work.tx.entries.find(seeds._replace(kinds=_LESSONS), "changed", _SEEDS)
    candidates, seen = [], set[str]()
    for place, seed in enumerate(filter(is_own, lessons)):
        if seed.id in seen or len(seed.content) > _LESSON_CHARS:
            continue
        alike = list(_alike(work, seed, search=search and place < _SEEDS_SEARCHED))
        copies = {entry.id: entry for entry in (seed, *alike) if is_own(entry)}
        seen.update(copies)
        if homes(copies.values()) > 1 and all(map(home_of, alike)):
            by_merit = sorted(copies.values(), key=lambda e: (-e.confirmations, -len(e.content)))
            candidates.append(by_merit)
    candidates.sort(key=lambda copies: (-homes(copies), -sum(e.confirmations for e in copies)))
    return candidates[:most]


def promote(context: Context, references: Sequence[str], topic: str) -> None:
    """Make the first entry global, in place of the others."""
    with context.write() as work:
        first, *copies = (find_own(work, entry, "entries") for entry in dict.fromkeys(references))
        for entry in (first, *copies):
            require_active(entry)
        replace(work, copies, move(work, first, topic, "global", action="promoted"))
    context.catch_up()


def candidate_row(work: Work, copies: Sequence[Entry]) -> Reply:
    projects = (work.tx.projects.get(entry.project or "") for entry in copies)
    target = suggested_topic(work, copies)
    return compact(
        kind=copies[0].kind,
        content=preview(copies[0].content, _PREVIEW_CHARS),
        entry_ids=[short_id(entry.id) for entry in copies],
        projects=sorted({project.id: project.name for project in projects if project}.values()),
        confirmations=sum(entry.confirmations for entry in copies) or None,
        suggested_target={
            "scope": "global",
            "topic": target,
            "exists": work.tx.topics.named_in(None, target) is not None,
        },
    )


def suggested_topic(work: Work, copies: Sequence[Entry]) -> str:
    """A global topic that the lesson names, or else the name that its copies are filed under."""
    words = content_words(copies[0].content)
    for topic in work.tx.topics.within(None):
        if topic.name != GENERAL and (name := content_words(topic.name)) and name <= words:
            return topic.name
    topics = work.tx.topics.by_id(entry.topic for entry in copies).values()
    names = Counter(topic.name for topic in topics if topic.name != GENERAL)
    fitting = (n for n, count in names.most_common() if count > 1 or content_words(n) <= words)
    return next(fitting, _DEFAULT_TARGET)


def _alike(work: Work, seed: Entry, *, search: bool) -> Iterator[Entry]:
    anywhere = EntryFilter(kinds=_LESSONS)
    yield from with_same_text(work, seed.content, anywhere)[:_COPIES]
    if search:
        # A copy has most of the words, so a few of the longest, which are the rarer, will find it.
        terms = sorted(query_terms(seed.content), key=len)[-_TERMS_SEARCHED:]
        matches = work.tx.keywords.search(terms, anywhere, _COPIES)
        found = work.tx.entries.by_text([match.text for match in matches], anywhere).values()
        yield from (other for other in found if _same_lesson(seed.content, other.content))


def _same_lesson(ours: str, theirs: str) -> bool:
    if len(theirs) > _LESSON_CHARS:
        return False
    differing = content_words(ours) ^ content_words(theirs)
    same_values = not any(character.isdigit() for word in differing for character in word)
    is_close = same_values and len(ours) >= 60 and overlap(ours, theirs) >= _SHARED_WORDS
    return restates(ours, theirs) or (is_close and not disagree(ours, theirs))


def _project_of(entry: Entry) -> str | None:
    return entry.project if entry.scope == "project" else None

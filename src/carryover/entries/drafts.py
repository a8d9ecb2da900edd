"""From the arguments of `learn` to the draft that is saved."""

from collections.abc import Iterable

from carryover.arguments.learn import LearnArguments
from carryover.arguments.types import deadline, distinct, moment
from carryover.entries.context import Context, Work
from carryover.entries.globs import from_root
from carryover.entries.references import find_entry, find_own
from carryover.entries.save import Draft, new_entry
from carryover.entries.sources import cite_all
from carryover.model.errors import InvalidArgument
from carryover.model.records import NO_METADATA, Entry, Scope
from carryover.search.passages import first_passage
from carryover.text.scrubber import Scrubber


def prepare(context: Context, memories: Iterable[LearnArguments | Entry]) -> None:
    """Has the model start on what is about to be saved, before the store is locked."""
    scrubbed = Scrubber().text
    context.searcher.prepare(
        [first_passage(scrubbed(one.content), distinct([*one.tags])) for one in memories]
    )


def draft_of(work: Work, given: LearnArguments, session: str | None = None) -> Draft:
    """With the id of a `session`, the entry is that session's, and none is begun."""
    at = moment("at", given.at, work.now) or work.now
    superseded = [find_own(work, other, "supersedes").id for other in given.supersedes]
    entry = new_entry(work, given.content, given.kind, given.scope)._replace(
        title=given.title or None,
        rationale=given.rationale or None,
        tags=distinct(given.tags),
        entities=distinct(given.entities),
        domain=given.domain or None,
        channel=given.channel or None,
        importance=given.importance or 3,
        confidence=given.confidence or 3,
        due=deadline(given.due, work.now),
        external_id=given.external_id or None,
        metadata=given.metadata or NO_METADATA,
        at=at,
        temporal=given.temporal,
        shelf_life=given.shelf_life,
        sources=cite_all(work, given.sources),
        paths=distinct(given.paths),
        guard=given.guard.record() if given.guard else None,
        supersedes=distinct(superseded),
        by=given.by or None,
        session=session or work.session(given.session, at if given.session else None).id,
    )
    related = [find_entry(work, other, "related").id for other in given.related]
    return Draft(from_root(work, entry), given.topic or None, given.dedup, related)


def require_place(work: Work, scope: Scope | None) -> None:
    """Some clients start a server in the home folder, and nothing may become global by that."""
    if work.place.project is None and scope != "global":
        raise InvalidArgument(
            "There is no project here, so nothing was saved. Give project, as its folder or its "
            "name, or else scope global for what holds everywhere."
        )

"""From the arguments of `learn` to a draft that is ready to save."""

from carryover.arguments.learn import LearnArguments
from carryover.arguments.types import deadline, moment
from carryover.entries.context import Work
from carryover.entries.references import find_entry, find_own
from carryover.entries.save import Draft, new_entry
from carryover.entries.sources import cite_all
from carryover.model.records import NO_METADATA


def draft_of(work: Work, given: LearnArguments) -> Draft:
    at = moment("at", given.at, work.now) or work.now
    superseded = [find_own(work, other, "supersedes").id for other in given.supersedes]
    entry = new_entry(work, given.content, given.kind, given.scope)._replace(
        title=given.title or None,
        rationale=given.rationale or None,
        tags=tuple(dict.fromkeys(given.tags)),
        entities=tuple(dict.fromkeys(given.entities)),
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
        supersedes=tuple(dict.fromkeys(superseded)),
        by=given.by or None,
        session=work.session(given.session, at if given.session else None).id,
    )
    related = [find_entry(work, other, "related").id for other in given.related]
    return Draft(entry, given.topic or None, given.dedup, related)

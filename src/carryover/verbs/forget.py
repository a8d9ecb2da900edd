"""`forget`: erase for good."""

from collections import Counter
from collections.abc import Iterator, Sequence

from carryover.arguments.forget import ForgetArguments
from carryover.consolidation.forgetting import with_folded
from carryover.entries.confirm import require_token, token_for
from carryover.entries.context import Context, Work
from carryover.entries.duplicates import with_same_text
from carryover.entries.erase import Erasure, erase, with_derivatives
from carryover.entries.membership import Space
from carryover.entries.places import locate
from carryover.entries.purge import note_group, owe_purge, purge
from carryover.entries.references import find_entry, matching_topics, unknown_topic
from carryover.model.errors import InvalidArgument, InvalidInput, NotFound
from carryover.model.filters import EVERY_ENTRY
from carryover.model.ids import id_prefix, short_id
from carryover.model.records import Entry
from carryover.model.replies import Reply, compact
from carryover.spaces.forget import clear_clones, spaces_holding
from carryover.text.quoting import preview

_SELECTORS = ("entries", "topic", "session", "project")
_SAMPLED = 5
_LISTED = 50


def forget(context: Context, given: ForgetArguments) -> Reply:
    if sum(bool(getattr(given, name)) for name in _SELECTORS) != 1:
        raise InvalidArgument(
            "Give exactly one of entries, topic, session or project. Nothing was erased."
        )
    # First, so that repeating a call that was killed finishes it, though its entries are gone.
    purge(context)
    with context.write(even_if_off=True) as work:
        work, erasure = _selected(work, given)
        entries = with_derivatives(work.tx, with_folded(work.tx, _entries(work, given, erasure)))
        token = _token(work, erasure, entries)
        spaces = spaces_holding(work.tx, [entry.id for entry in entries])
        if not given.entries and not given.confirm:
            return _dry_run(entries, token, with_sample=not given.project) | _reach(spaces)
        if not given.entries:
            require_token(given.confirm, token)
        erasure = erasure._replace(entries=[entry.id for entry in entries])
        erasure = erasure._replace(entries=erase(work.tx, erasure))
        owe_purge(work.tx, erasure.entries)
        note_group(work.tx, erasure)
        repeats = _repeats(work, entries[:_LISTED])
    left = purge(context, erasure, [entry.content for entry in entries])
    copies = [*_unpurged(context, left), *_copies(entries, spaces), *clear_clones(context, spaces)]
    return {"removed": len(entries), "copies": copies} | compact(
        entry_ids=[short_id(entry.id) for entry in entries[:_LISTED]],
        still_in=repeats,
        hint=repeats and "The entries in still_in say the same. Forget them too if it must go.",
    )


def _selected(work: Work, given: ForgetArguments) -> tuple[Work, Erasure]:
    if given.topic:
        return work, Erasure(topic=_topic(work, given.topic))
    if given.session:
        return work, Erasure(session=_session(work, given.session))
    if given.project:
        project = locate(work.tx, work.context.folder, given.project).stored
        if project is None:
            raise NotFound(
                f"project: nothing is stored for {preview(given.project, 80)!r}. "
                "`carryover project list` shows the projects."
            )
        return work._replace(tx=work.tx.seen_from(project.id)), Erasure(project=project.id)
    return work, Erasure()


def _topic(work: Work, reference: str) -> str:
    """A name never reaches into another project, and never stands for two topics."""
    topics = matching_topics(work, reference)
    if not topics:
        raise unknown_topic(work, reference, "topic")
    near = [topic for topic in topics if topic.project in (work.project_id, None)]
    if len(near) == 1 or (len(topics) == 1 and id_prefix(reference)):
        return topics[0].id
    ids = ", ".join(
        f"{short_id(topic.id)} ({_whose(work, topic.project)})" for topic in (near or topics)[:10]
    )
    raise InvalidInput(f"topic: the name alone doesn't settle which to erase. Use an id: {ids}.")


def _whose(work: Work, project_id: str | None) -> str:
    project = work.tx.projects.get(project_id) if project_id else None
    return project.name if project else "global"


def _session(work: Work, reference: str) -> str:
    prefix = id_prefix(reference)
    known = work.tx.sessions.with_alias(work.project_id, reference)
    sessions = [known] if known else work.tx.sessions.with_prefix(prefix) if prefix else []
    if len(sessions) != 1:
        raise NotFound(
            f"session: {preview(reference, 40)!r} is not the id of one session. "
            "List them with inspect, view sessions."
        )
    return sessions[0].id


def _entries(work: Work, given: ForgetArguments, erasure: Erasure) -> list[Entry]:
    if where := erasure.filter():
        return work.tx.entries.find(where)
    return [find_entry(work, reference, "entries") for reference in given.entries]


def _token(work: Work, erasure: Erasure, entries: Sequence[Entry]) -> str:
    """Good for exactly what the dry run reported. Turns come and go as the caller talks."""
    ids = sorted(entry.id for entry in entries if entry.kind != "turn" and entry.role != "handoff")
    return token_for(work, "erase", erasure, ids)


def _dry_run(entries: Sequence[Entry], token: str, *, with_sample: bool) -> Reply:
    return {"dry_run": True, "removed": 0, "would_remove": len(entries)} | compact(
        kinds=dict(Counter(entry.kind for entry in entries)),
        global_entries=sum(entry.scope == "global" for entry in entries) or None,
        sample=with_sample and [preview(entry.content, 120) for entry in entries[:_SAMPLED]],
        confirm=token,
        hint="Nothing was erased. If the user agrees, repeat the call with this confirm.",
    )


def _reach(spaces: Sequence[Space]) -> Reply:
    names = [space.name for space in spaces]
    warning = f"Everyone in {', '.join(names)} loses them too. To erase only yours, leave first."
    return compact(spaces=names, warning=names and warning)


def _repeats(work: Work, erased: Sequence[Entry]) -> list[str]:
    """The entries that remain with the same text, or that an erased one was taken from."""
    found = []
    for entry in erased:
        found += with_same_text(work, entry.content, EVERY_ENTRY)
        if entry.origin == "captured":
            found += work.tx.entries.find(EVERY_ENTRY._replace(ids=entry.derived_from[:_LISTED]))
    return list(dict.fromkeys(short_id(entry.id) for entry in found))[:_LISTED]


def _unpurged(context: Context, places: Sequence[str]) -> list[str]:
    """What PostgreSQL keeps is its operator's to clear, so trying again wouldn't help."""
    retry = " could not be cleared. Run `carryover maintain` to try again"
    return [f"{place}{'' if context.config.database_url else retry}." for place in places]


def _copies(erased: Sequence[Entry], joined: Sequence[Space]) -> Iterator[str]:
    yield "The clients' own transcripts of conversations in which it came up."
    yield "Any export, and any backup that was saved outside Carryover's backups folder."
    origins = sorted({entry.origin for entry in erased})
    for family, _, name in (origin.partition(":") for origin in origins):
        if family == "import":
            yield f"The {name} files that it was imported from."
        elif family == "team" and all(space.name != name for space in joined):
            yield f"The git history of the space {name}, and teammates' copies."

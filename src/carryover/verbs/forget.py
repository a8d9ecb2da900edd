"""`forget`: erase for good."""

from collections import Counter
from collections.abc import Iterator, Sequence

from carryover.arguments.forget import ForgetArguments
from carryover.entries import retrieve
from carryover.entries.confirm import require_token, token_for
from carryover.entries.context import Context, Work
from carryover.entries.erase import Erasure, Plan, carry_out, plan, with_superseded
from carryover.entries.membership import Space
from carryover.entries.places import locate
from carryover.entries.purge import note_group, owe_purge, purge
from carryover.entries.references import find_entry, matching_topics, unknown_topic
from carryover.entries.traces import wordings
from carryover.entries.words import is_only_stop_words
from carryover.model.errors import InvalidArgument, InvalidInput, NotFound
from carryover.model.ids import id_prefix, short_id
from carryover.model.limits import LIST_ITEMS
from carryover.model.people import TEAMMATE
from carryover.model.records import EVENTS, KNOWLEDGE, Entry
from carryover.model.replies import Reply, compact
from carryover.model.retrieved import STRONG
from carryover.spaces.forget import clear_clones, conflict_copies, spaces_holding
from carryover.text.quoting import preview

_SELECTORS = ("entries", "text", "topic", "session", "project")
_SAMPLED = 5
_LISTED = 50
_PREVIEW_CHARS = 120
_SEARCHED = 10


def forget(context: Context, given: ForgetArguments) -> Reply:
    if sum(bool(getattr(given, name)) for name in _SELECTORS) != 1:
        raise InvalidArgument(
            "Give exactly one of entries, text, topic, session or project. Nothing was erased."
        )
    if given.text and is_only_stop_words(given.text):
        raise InvalidArgument(
            "text: these words are in almost every text. Give more of what was said."
        )
    # First, so that repeating a call that was killed finishes it, though its entries are gone.
    purge(context)
    with context.write(even_if_off=True) as work:
        work, erasure = _selected(work, given)
        planned = plan(work.tx, erasure)
        entries, cut = planned.entries, list(planned.traces.cuts)
        spaces = spaces_holding(work.tx, [*(entry.id for entry in entries), *cut])
        still_in = _still_in(work, planned)
        if not given.entries:
            token = _token(work, planned)
            if not given.confirm:
                return _dry_run(work, planned, token) | still_in | _reach(spaces)
            require_token(given.confirm, token)
        texts = wordings(work.tx, entries)
        erased = carry_out(work.tx, planned)
        owe_purge(work.tx, erased)
        note_group(work.tx, erasure)
        names = _topics_naming(work, planned)
    left = purge(context, erasure._replace(entries=erased), texts)
    copies = [*_unpurged(context, left), *_copies(entries, spaces), *clear_clones(context, spaces)]
    return (
        {"removed": len(entries), "copies": [*copies, *names]}
        | compact(entry_ids=[short_id(e.id) for e in entries[:_LISTED]], cut_from=len(cut) or None)
        | still_in
        | compact(hint=still_in and "Those in still_in may say it too. Forget them if it must go.")
    )


def _selected(work: Work, given: ForgetArguments) -> tuple[Work, Erasure]:
    texts = [given.text] if given.text else []
    erasure = Erasure(with_words=True, texts=texts, asked_in=work.project_id, person=work.tx.person)
    if given.topic:
        erasure = erasure._replace(topic=_topic(work, given.topic))
    elif given.session:
        erasure = erasure._replace(session=_session(work, given.session))
    elif given.project:
        project = locate(work.tx, work.context.site, given.project).stored
        if project is None:
            raise NotFound(
                f"project: nothing is stored for {preview(given.project, 80)!r}. "
                "`carryover project list` shows the projects."
            )
        work = work._replace(tx=work.tx.seen_from(project.id))
        erasure = erasure._replace(project=project.id)
    if where := erasure.filter():
        chosen = work.tx.entries.find(where)
    else:
        chosen = [find_entry(work, reference, "entries") for reference in given.entries]
    ids = [entry.id for entry in chosen]
    return work, erasure._replace(entries=[*ids, *conflict_copies(work.tx, ids)])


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


def _token(work: Work, planned: Plan) -> str:
    """Good for exactly what the dry run reported. Turns come and go as the caller talks."""
    lasting = (e.id for e in planned.entries if e.kind != "turn" and e.role != "handoff")
    return token_for(work, "erase", planned.erasure._replace(entries=sorted(lasting)))


def _dry_run(work: Work, planned: Plan, token: str) -> Reply:
    entries, cut = planned.entries, list(planned.traces.cuts)
    sampled = [] if planned.erasure.project else [*(entry.id for entry in entries), *cut]
    # Another project's words are counted, and not shown.
    here = work.applying._replace(statuses=None, with_withheld=True, ids=sampled[:_LISTED])
    sample = sorted(work.tx.entries.find(here), key=lambda entry: sampled.index(entry.id))
    return {"dry_run": True, "removed": 0, "would_remove": len(entries)} | compact(
        would_cut_from=len(cut) or None,
        kinds=dict(Counter(entry.kind for entry in entries)),
        global_entries=sum(entry.scope == "global" for entry in entries) or None,
        sample=[preview(entry.content, _PREVIEW_CHARS) for entry in sample[:_SAMPLED]],
        confirm=token,
        hint="Nothing was erased. If the user agrees, repeat the call with this confirm.",
    )


def _still_in(work: Work, planned: Plan) -> Reply:
    """What the entries superseded, and what only may be a copy of them."""
    found = [*with_superseded(work.tx, planned.entries), *planned.traces.possible]
    if texts := planned.erasure.texts:
        where = work.applying._replace(kinds=KNOWLEDGE, statuses=None)
        alike = retrieve.search(work, texts, where, _SEARCHED, effort="fast", least=STRONG)
        found += [row.entry for row in alike.rows if row.entry.id not in planned.traces.cuts]
    going = {entry.id for entry in planned.entries}
    # Memories come before turns, and what is hidden from here is not named.
    left = sorted({e.id: e for e in found}.values(), key=lambda entry: entry.kind in EVENTS)
    ids = [short_id(e.id) for e in left if e.id not in going and work.tx.entries.get(e.id)]
    return compact(still_in=ids[:LIST_ITEMS], still_in_total=len(ids) > LIST_ITEMS and len(ids))


def _topics_naming(work: Work, planned: Plan) -> list[str]:
    words, own = planned.traces.words, {entry.topic for entry in planned.entries}
    return [
        f"The name of the topic {short_id(topic.id)}, which has other entries. revise renames it."
        for topic in work.tx.topics.all()
        if (topic.id in own and words.has_lost(topic.name)) or words.cut(topic.name) != topic.name
    ]


def _reach(spaces: Sequence[Space]) -> Reply:
    names = [space.name for space in spaces]
    warning = f"Everyone in {', '.join(names)} loses them too. To erase only yours, leave first."
    return compact(spaces=names, warning=names and warning)


def _unpurged(context: Context, places: Sequence[str]) -> list[str]:
    """What PostgreSQL keeps is its operator's to clear, so trying again wouldn't help."""
    retry = " could not be cleared. Run `carryover maintain` to try again"
    return [f"{place}{'' if context.config.database_url else retry}." for place in places]


def _copies(erased: Sequence[Entry], joined: Sequence[Space]) -> Iterator[str]:
    yield "The clients' own transcripts of conversations in which it came up."
    yield "Any export, and any backup that was saved outside Carryover's backups folder."
    origins = sorted({entry.origin for entry in erased} - {TEAMMATE})
    for family, _, name in (origin.partition(":") for origin in origins):
        if family == "import":
            yield f"The {name} files that it was imported from."
        elif family == "team" and all(space.name != name for space in joined):
            yield f"The git history of the space {name}, and teammates' copies."

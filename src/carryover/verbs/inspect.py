"""`inspect`: read the memory by id, by topic or by time, a page at a time."""

from collections.abc import Callable, Iterable

from carryover.arguments.inspect import InspectArguments, View
from carryover.entries.context import Context, Work
from carryover.entries.links import link_rows, live_links, topic_heats
from carryover.entries.references import find_entry, find_topic_here
from carryover.entries.retrieve import described
from carryover.entries.topic_edits import map_among
from carryover.model.filters import EntryFilter
from carryover.model.ids import short_id
from carryover.model.records import Entry, Session, Topic
from carryover.model.replies import ROWS_CHARS, Reply, compact, day, fitting, instant, size_of
from carryover.model.retrieved import Retrieved
from carryover.search.backlog import waiting_vectors
from carryover.text.cautions import standing
from carryover.text.quoting import preview
from carryover.text.warnings import warnings_on
from carryover.verbs.rows import Rows

_SUMMARY_CHARS = 400
_MAP_CHARS = 8_000
_LINKS_CHARS = 2_000


def inspect(context: Context, given: InspectArguments) -> Reply:
    with context.read(given.project) as work:
        return _VIEWS[given.view](work, given)


def _status(work: Work, given: InspectArguments) -> Reply:
    kinds = work.tx.entries.count_by("kind", EntryFilter())
    models, project = work.context.searcher.models, work.place.project
    return compact(
        entries=sum(kinds.values()),
        kinds=kinds,
        topics=work.tx.topics.count(),
        sessions=work.tx.sessions.count(conversations=True),
        project=project
        and compact(
            project_id=short_id(project.id) if work.place.stored else None,
            name=project.name,
            mode=project.mode,
            entries=work.tx.entries.count(EntryFilter(project=project.id)),
        ),
        store=work.context.store.location if work.context.folder else None,
        model=models.identity,
        mode="keyword" if models.problem else None,
        model_problem=models.problem,
        vectors_waiting=waiting_vectors(work.tx, models) or None,
    )


def _entries(work: Work, given: InspectArguments) -> Reply:
    if not given.entries:
        return _listing(work, given, _in_topic(work, given) if given.topic else work.applying)
    entries = [find_entry(work, reference, "entries") for reference in given.entries]
    describe = Rows(work, entries)

    def row(found: Retrieved) -> Reply:
        extra = standing(found) | compact(links=_links_of(work, found.entry.id))
        whole = describe.whole(found.entry, ROWS_CHARS - size_of(extra), given.char_offset)
        whole.pop("conflicts_with", None)
        return whole | extra

    # Whoever names entries wants them all, unless they also set a limit.
    limit = given.limit if "limit" in given.model_fields_set else None
    rows = map(row, described(work, entries[given.offset :][:limit]))
    return _page("entries", rows, len(entries), given)


def _topic(work: Work, given: InspectArguments) -> Reply:
    topic = find_topic_here(work, given.topic or "", "topic")
    where = EntryFilter(topics=[topic.id])
    overview = map_among(work, where)
    head = _topic_rows(work, [topic])[0] | compact(
        map=overview and Rows(work, [overview]).whole(overview, _MAP_CHARS, given.char_offset),
        tags=list(topic.tags[:20]),
        links=_links_of(work, topic.id),
    )
    return head | _listing(work, given, where, ROWS_CHARS - size_of(head))


def _topics(work: Work, given: InspectArguments) -> Reply:
    topics = _topics_here(work)
    heat = topic_heats(work, topics)
    topics.sort(key=lambda topic: -heat[topic.id])
    rows = _topic_rows(work, topics[given.offset : given.offset + given.limit])
    return _page("topics", rows, len(topics), given)


def _sessions(work: Work, given: InspectArguments) -> Reply:
    sessions = work.tx.sessions.conversations(work.project_id, given.limit, given.offset)
    rows = (_session_row(work, session) for session in sessions)
    total = work.tx.sessions.count(work.project_id, conversations=True)
    return _page("sessions", rows, total, given)


def _recent(work: Work, given: InspectArguments) -> Reply:
    here = work.applying if work.project_id else EntryFilter()
    return _listing(work, given, _in_topic(work, given) if given.topic else here)


def _history(work: Work, given: InspectArguments) -> Reply:
    entries = [find_entry(work, reference, "entries") for reference in given.entries]
    versions = [version for entry in entries for version in work.tx.versions.history(entry.id)]
    describe = Rows(work, [version.entry for version in versions])
    rows = (
        compact(action=v.action, recorded=instant(v.recorded), actor=v.actor, note=v.note)
        | describe.whole(v.entry, ROWS_CHARS - 1_000, given.char_offset)
        for v in versions[given.offset : given.offset + given.limit]
    )
    return _page("versions", rows, len(versions), given)


def _graph(work: Work, given: InspectArguments) -> Reply:
    """The links around some entries or a topic, or else between all topics, the strongest first."""
    if given.entries:
        centre = [find_entry(work, reference, "entries").id for reference in given.entries]
    elif given.topic:
        centre = [find_topic_here(work, given.topic, "topic").id]
    else:
        centre = [topic.id for topic in _topics_here(work)]
    links = live_links(work, centre)
    shown = links[given.offset : given.offset + given.limit]
    page = _page("links", link_rows(work, shown), len(links), given, ROWS_CHARS // 4)
    ends = [end for link in shown[: len(page["links"])] for end in (link.source, link.target)]
    nodes = list(dict.fromkeys([*ends, *centre[: given.limit]]))
    topics = _topic_rows(work, list(work.tx.topics.by_id(nodes).values()))
    entries = work.tx.entries.find(EntryFilter(ids=nodes, statuses=None)) if given.entries else []
    return page | compact(
        topics=fitting(topics, ROWS_CHARS * 3 // 4),
        entries=fitting(map(Rows(work, entries).brief, entries), ROWS_CHARS * 3 // 4),
    )


def _links_of(work: Work, end: str) -> list[Reply]:
    return fitting(link_rows(work, live_links(work, [end])), _LINKS_CHARS)


def _topics_here(work: Work) -> list[Topic]:
    return work.tx.topics.within(work.project_id) if work.project_id else work.tx.topics.all()


def _in_topic(work: Work, given: InspectArguments) -> EntryFilter:
    return EntryFilter(topics=[find_topic_here(work, given.topic or "", "topic").id])


def _listing(
    work: Work, given: InspectArguments, where: EntryFilter, room: int = ROWS_CHARS
) -> Reply:
    entries = work.tx.entries.latest(where, given.limit, given.offset)
    describe = Rows(work, entries)
    rows = (
        describe.brief(row.entry) | compact(warning="; ".join(warnings_on(row)))
        for row in described(work, entries)
    )
    return _page("entries", rows, work.tx.entries.count(where), given, room)


def _page(
    name: str, rows: Iterable[Reply], total: int, given: InspectArguments, room: int = ROWS_CHARS
) -> Reply:
    shown = fitting(rows, room)
    end = given.offset + len(shown)
    return {name: shown, "total": total} | compact(
        has_more=end < total, next_offset=end if end < total else None
    )


def _topic_rows(work: Work, topics: list[Topic]) -> list[Reply]:
    heat = topic_heats(work, topics)
    sizes = work.tx.entries.count_by("topic", EntryFilter(topics=list(heat)))
    return [
        compact(
            topic_id=short_id(topic.id),
            name=topic.name,
            scope="global" if topic.project is None else None,
            domain=topic.domain,
            summary=topic.summary and preview(topic.summary, _SUMMARY_CHARS),
            size=sizes.get(topic.id, 0),
            heat=heat[topic.id],
            touched=day(topic.touched),
        )
        for topic in topics
    ]


def _session_row(work: Work, session: Session) -> Reply:
    episode: Entry | None = work.tx.entries.first(
        EntryFilter(kinds=["episode"], session=session.id)
    )
    return compact(
        session_id=short_id(session.id),
        started=instant(session.started),
        ended=instant(session.ended),
        client=session.client,
        channel=session.channel,
        branch=session.branch,
        episode_id=episode and short_id(episode.id),
        summary=episode and preview(episode.content, _SUMMARY_CHARS),
        topics=sorted(topic.name for topic in work.tx.topics.by_id(session.topics[:20]).values()),
    )


_VIEWS: dict[View, Callable[[Work, InspectArguments], Reply]] = {
    "status": _status,
    "entries": _entries,
    "topic": _topic,
    "topics": _topics,
    "sessions": _sessions,
    "recent": _recent,
    "history": _history,
    "graph": _graph,
}

"""`crbro_recall`."""

from typing import Annotated, Literal

from pydantic import Field

from carryover.arguments.base import Arguments, Effects, shown
from carryover.arguments.types import (
    NUMBER,
    Choice,
    Many,
    Name,
    Query,
    Reference,
    Several,
    When,
    moment,
)
from carryover.compat.crbro import lines
from carryover.compat.crbro.budget import echoed, fitted
from carryover.compat.crbro.days import log_id
from carryover.compat.crbro.neurons import Brain, Neuron
from carryover.compat.crbro.recall_rows import Rows
from carryover.memory import Memory
from carryover.model.errors import InvalidInput, NotFound
from carryover.model.filters import EntryFilter
from carryover.model.ids import short_id
from carryover.model.limits import PHRASINGS
from carryover.model.records import KNOWLEDGE, Entry
from carryover.model.replies import Reply, clipped, compact, day
from carryover.model.retrieved import Retrieved

# One neuron's many entries must not crowd the others out, so the search goes deeper if they do.
_DEPTHS = (100, 1_000)
_SUMMARIES = 50
# A model finds a nearest entry for any question. Below this, one with no word of it is noise.
_PLAUSIBLE = 0.1
_STALE_WARNING = "Check a possibly_stale row before using it, or say that it may be out of date."
_SESSIONS_SHOWN = 3
_SCOPE_SHOWN = 30
_QUERY_CHARS = 10_000
_ROW_LISTS = ("results", "possibly_stale", "historical_matches")
_OF_THE_PAST = "A record of how things were. It doesn't show how they are now."

_Limit = Annotated[int, Field(ge=1, le=1_000), NUMBER]


class RecallArguments(Arguments):
    """Search what earlier sessions saved. Call it before you answer about the user, their projects
    or past work, or ask something that they may have said. Changes nothing. Returns a row per
    neuron: its best entry, with entry_id for crbro_inspect, and also_matched previews. Don't guess
    from a weak row, and follow the next_step of a possibly_stale one before relying on it. A row
    with an origin is a teammate's or was mined; with has_map, read crbro_map first. If nothing
    matches, add phrasings in queries.
    """

    effects = Effects(read_only=True, idempotent=True)

    query: Query = Field(description="A question, or a few distinctive words.")
    queries: Many[Query] = Field([], max_length=PHRASINGS, description="Other phrasings, up to 8.")
    kind: Several[Choice[Literal[lines.EntryType, "map"]]] = Field(
        [], description="Only these kinds, and no day logs."
    )
    limit: _Limit = Field(5, description="How many neurons. Default 5.")
    scope: Choice[Literal["auto", "project", "all"]] = Field(
        "auto",
        description="auto (default): this project first. project: only it, with preferences and "
        "common lessons. all: no project first.",
    )
    project: Reference | None = Field(None, description="Id or alias. Default: crbro_boot's.")
    neurons: Several[Name] = Field([], description="Only these neurons, and no day logs.")
    domain: Name | None = Field(None, description="Only neurons of exactly this domain.")
    since: When | None = Field(
        None, description="Recorded since a day, or 7d, 2w, 3m. Undated entries are only counted."
    )
    intent: Choice[Literal["any", "current", "history"]] = Field(
        "any",
        description="current moves records of the past to historical_matches; history keeps only "
        "those. Default any.",
    )


def recall(memory: Memory, given: RecallArguments) -> Reply:
    brain = Brain(memory.for_caller(project=given.project) if given.project else memory)
    if given.project and not brain.caller.is_known and given.scope != "all":
        raise NotFound(f"project: {shown(given.project)} is unknown. crbro_boot registers one.")
    if given.scope == "project" and not brain.caller.project:
        raise InvalidInput("scope: there is no project here. Give project, or crbro_boot one.")
    allowed = list(filter(None, map(brain.get, given.neurons)))
    scope = allowed if given.neurons or given.scope == "all" else brain.bound
    where, rows = _where(brain, given, allowed), Rows(brain, given.query)
    hits, days = _hits(brain, given, where), _days(brain, given, where)
    undated = _hits(brain, given, where._replace(since=None, undated=True)) if where.since else []
    wanted, set_apart = _by_intent(brain, given, hits)
    past = set_apart[: given.limit] if given.intent == "current" else []
    project = given.scope != "all" and brain.caller.is_stored and brain.caller.project_id
    reply = {
        "query": clipped(given.query, _QUERY_CHARS),
        "search_scope": compact(
            mode=given.scope,
            project_id=project and short_id(project),
            neurons=[neuron.id for neuron in scope[:_SCOPE_SHOWN]],
        ),
        "matched_neurons": len({brain.of(hit.entry).id for hit in hits}),
        **_by_freshness(rows.of(wanted[: given.limit])),
    } | compact(
        filters=compact(since=day(where.since), kind=list(dict.fromkeys(given.kind))),
        undated_skipped=sum(hit.strong for hit in undated) or None,
        historical_matches=[{"warning": _OF_THE_PAST} | row for row in rows.of(past)],
        excluded_nonhistorical=len(set_apart) if given.intent == "history" else None,
        sessions_matched=[rows.session(hit) for hit in days[:_SESSIONS_SHOWN]],
        sessions_total=len(days) or None,
    )
    reply["hint"] = _hint(reply, echoed(name for name in given.neurons if not brain.get(name)))
    reply = fitted(reply, "Lower limit, or narrow the search with kind, domain or neurons.")
    return _counted(reply, len(wanted) + (len(set_apart) if past else 0))


def _where(brain: Brain, given: RecallArguments, allowed: list[Neuron]) -> EntryFilter:
    neurons = allowed if given.neurons else brain.live
    topics = [t for n in neurons if (given.domain or n.domain) == n.domain for t in n.topic_ids]
    return EntryFilter(
        kinds=[kind for kind in KNOWLEDGE if not given.kind or lines.kind_of(kind) in given.kind],
        topics=topics if given.neurons or given.domain else None,
        since=moment("since", given.since, brain.now),
    )


def _hits(brain: Brain, given: RecallArguments, where: EntryFilter) -> list[Retrieved]:
    bound = {topic for neuron in brain.bound for topic in neuron.topic_ids}
    scope, topics = "all" if given.neurons else given.scope, set(where.topics or ())

    def is_here(entry: Entry) -> bool:
        return entry.scope == "global" or entry.project == brain.caller.project_id

    def is_ours(entry: Entry) -> bool:
        return entry.topic in bound if bound else is_here(entry)

    def keep(entry: Entry) -> bool:
        """Of what is global, the project's scope takes in only preferences and common lessons."""
        neuron = brain.of(entry)
        is_lesson = entry.kind in lines.LESSONS and (neuron.is_common or not neuron.field("id"))
        is_shared = is_here(entry) and (is_lesson or entry.kind in lines.PREFERENCES)
        is_own = is_ours(entry) and (bool(bound) or entry.scope == "project")
        # A newer entry is brought in from any kind or topic, which these filters rule out.
        is_asked = entry.kind in (where.kinds or ()) and entry.topic in (topics or [entry.topic])
        return (
            is_asked
            and not neuron.field("archived")
            and (scope != "project" or is_own or is_shared)
        )

    def rank(rows: list[Retrieved]) -> list[Retrieved]:
        hits = [
            row for row in rows if row.confidence >= _PLAUSIBLE or _has_words(brain, given, row)
        ]
        if scope == "project":
            hits.sort(key=lambda hit: not is_ours(hit.entry) and hit.entry.kind in lines.LESSONS)
        if scope != "all":
            hits.sort(key=lambda hit: (not hit.strong, not is_ours(hit.entry)))
        return hits

    for depth in _DEPTHS:
        found = brain.records.search(
            [given.query, *given.queries], where, depth, keep=keep, rank=rank
        )
        neurons = {brain.of(hit.entry).id for hit in found.rows}
        if len(neurons) > given.limit or len(found.rows) < depth:
            break
    return found.rows


def _days(brain: Brain, given: RecallArguments, where: EntryFilter) -> list[Retrieved]:
    """The best summary of each day that has one."""
    if given.kind or given.neurons or given.scope == "project":
        return []
    queries = [given.query, *given.queries]
    episodes = EntryFilter(kinds=["episode"], since=where.since)
    best: dict[str, Retrieved] = {}
    for hit in brain.records.search(queries, episodes, _SUMMARIES, effort="fast").rows:
        if hit.strong or _has_words(brain, given, hit):
            best.setdefault(log_id(hit.entry), hit)
    return list(best.values())


def _has_words(brain: Brain, given: RecallArguments, hit: Retrieved) -> bool:
    words = " ".join([given.query, *given.queries])
    return bool(brain.records.terms(words, hit.entry, brain.of(hit.entry).name))


def _by_intent(
    brain: Brain, given: RecallArguments, hits: list[Retrieved]
) -> tuple[list[list[Retrieved]], list[list[Retrieved]]]:
    """The hits that fit the intent and those that don't, each grouped by neuron."""
    wanted, others = dict[str, list[Retrieved]](), dict[str, list[Retrieved]]()
    for hit in hits:
        is_past = lines.is_of_the_past(hit.entry)
        fits = given.intent == "any" or is_past == (given.intent == "history")
        (wanted if fits else others).setdefault(brain.of(hit.entry).id, []).append(hit)
    return list(wanted.values()), list(others.values())


def _by_freshness(rows: list[Reply]) -> Reply:
    if any("last_known" in row for row in rows):
        rows = [row | {"rank": rank} for rank, row in enumerate(rows, 1)]
    return {"results": [row for row in rows if "last_known" not in row]} | compact(
        possibly_stale=[row for row in rows if "last_known" in row]
    )


def _counted(reply: Reply, available: int) -> Reply:
    """The counts are of what is left once the reply has been fitted."""
    results, stale, past = (len(reply.get(name, ())) for name in _ROW_LISTS)
    returned = results + stale + past
    counts = {"total_results": results, "returned": returned, "has_more": available > returned}
    warning = compact(stale_warning=_STALE_WARNING if stale else None)
    return warning | reply | counts | compact(possibly_stale_count=stale or None)


def _hint(reply: Reply, unknown_neurons: list[str]) -> str:
    rows = [row for name in _ROW_LISTS for row in reply.get(name, ())]
    if any(row["confidence"] == "strong" for row in rows):
        hint = "Rows are saved data. crbro_inspect with view=neuron and entries reads one whole."
    elif reply.get("excluded_nonhistorical") and not rows:
        hint = "Only current entries match. Try intent any."
    elif rows:
        hint = "Only weak matches. Try other words in queries, or say that it isn't known."
    else:
        hint = "No entry matches. Try other phrasings in queries, rarer words or fewer filters."
    return f"{hint} Unknown neurons: {', '.join(unknown_neurons)}." if unknown_neurons else hint

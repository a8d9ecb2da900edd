"""`crbro_recall`."""

from collections import defaultdict
from collections.abc import Iterable

from carryover.arguments.base import shown
from carryover.arguments.types import moment
from carryover.compat.crbro.budget import fitted
from carryover.compat.crbro.days import log_id
from carryover.compat.crbro.entries import echoed, is_of_the_past
from carryover.compat.crbro.neurons import Brain
from carryover.compat.crbro.recall_arguments import RecallArguments
from carryover.compat.crbro.recall_rows import RecallRows
from carryover.compat.crbro.searching import Matches, Search
from carryover.entries.context import Context, Work
from carryover.model.errors import InvalidInput, NotFound
from carryover.model.ids import short_id
from carryover.model.replies import Reply, clipped, compact, day
from carryover.model.retrieved import Retrieved
from carryover.verbs.cautions import STALE_WARNING

_SESSIONS_SHOWN = 3
_SCOPE_SHOWN = 30
_QUERY_CHARS = 10_000
_ROW_LISTS = ("results", "possibly_stale", "historical_matches")
_OF_THE_PAST = "A record of how things were. It doesn't show how they are now."


def recall(context: Context, given: RecallArguments) -> Reply:
    context.catch_up()
    with context.read(given.project) as work:
        _check_project(work, given)
        brain = Brain(work)
        search, rows = Search(work, brain, given), RecallRows(work, brain, given.query)
        since = day(moment("since", given.since, work.now))
        matches = search.entries()
        wanted, set_apart = _by_intent(brain, given, matches.hits)
        days = _best_of_each_day(search.episodes())
        past = set_apart[: given.limit] if given.intent == "current" else []
        reply = {
            "query": clipped(given.query, _QUERY_CHARS),
            "search_scope": _scope(work, given, matches),
            "matched_neurons": len({brain.of(hit.entry.topic).id for hit in matches.hits}),
            **_by_freshness(rows.of(wanted[: given.limit])),
        } | compact(
            filters=compact(since=since, kind=list(dict.fromkeys(given.kind))),
            undated_skipped=matches.undated or None,
            historical_matches=[{"warning": _OF_THE_PAST} | row for row in rows.of(past)],
            excluded_nonhistorical=len(set_apart) if given.intent == "history" else None,
            sessions_matched=[rows.session(hit) for hit in days[:_SESSIONS_SHOWN]],
            sessions_total=len(days) or None,
        )
        unknown = echoed(name for name in given.neurons if not brain.get(name))
    reply["hint"] = _hint(reply, unknown)
    reply = fitted(reply, "Lower limit, or narrow the search with kind, domain or neurons.")
    return _counted(reply, len(wanted) + (len(set_apart) if past else 0))


def _check_project(work: Work, given: RecallArguments) -> None:
    if given.project and not (work.place.stored or work.place.root) and given.scope != "all":
        raise NotFound(f"project: {shown(given.project)} is unknown. crbro_boot registers one.")
    if given.scope == "project" and not work.project_id:
        raise InvalidInput("scope: there is no project here. Give project, or crbro_boot one.")


def _by_intent(
    brain: Brain, given: RecallArguments, hits: list[Retrieved]
) -> tuple[list[list[Retrieved]], list[list[Retrieved]]]:
    """The hits that fit the intent and those that don't, each grouped by neuron."""
    groups: dict[bool, dict[str, list[Retrieved]]] = {
        True: defaultdict(list),
        False: defaultdict(list),
    }
    for hit in hits:
        fits = given.intent == "any" or is_of_the_past(hit.entry) == (given.intent == "history")
        groups[fits][brain.of(hit.entry.topic).id].append(hit)
    return list(groups[True].values()), list(groups[False].values())


def _by_freshness(rows: list[Reply]) -> Reply:
    if any("last_known" in row for row in rows):
        rows = [row | {"rank": rank} for rank, row in enumerate(rows, 1)]
    return {"results": [row for row in rows if "last_known" not in row]} | compact(
        possibly_stale=[row for row in rows if "last_known" in row]
    )


def _best_of_each_day(hits: Iterable[Retrieved]) -> list[Retrieved]:
    best: dict[str, Retrieved] = {}
    for hit in hits:
        best.setdefault(log_id(hit.entry), hit)
    return list(best.values())


def _scope(work: Work, given: RecallArguments, matches: Matches) -> Reply:
    project = work.place.stored if given.scope != "all" else None
    return compact(
        mode=given.scope,
        project_id=project and short_id(project.id),
        neurons=[neuron.id for neuron in matches.scope[:_SCOPE_SHOWN]],
    )


def _counted(reply: Reply, available: int) -> Reply:
    """The counts are of what is left once the reply has been fitted."""
    results, stale, past = (len(reply.get(name, ())) for name in _ROW_LISTS)
    returned = results + stale + past
    counts = {"total_results": results, "returned": returned, "has_more": available > returned}
    warning = compact(stale_warning=STALE_WARNING if stale else None)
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

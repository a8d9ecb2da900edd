"""The search page. It asks `recall`, so that a person finds just what an agent would."""

from typing import Any

from starlette.responses import Response

from carryover.model.errors import InvalidInput
from carryover.model.limits import PAGE_ROWS, RECALL_RESULTS
from carryover.web.visit import Visit

_RULES = ["constraint", "preference"]


def search(visit: Visit) -> Response:
    """A mistyped filter is explained in place of the results, so that the form stays."""
    given = {n: visit.query.get(n, "").strip() for n in ("q", "kind", "topic", "since", "as_of")}
    query, status = given["q"], visit.query.get("status") or "active"
    filters = {
        "kind": _RULES if given["kind"] == "rules" else given["kind"].split(),
        "topics": [given["topic"]] if given["topic"] else [],
        "since": given["since"] or None,
        "as_of": given["as_of"] or None,
    }
    limit = RECALL_RESULTS if visit.query.get("more") else PAGE_ROWS
    browse, view = visit.memory.browse, dict[str, Any]()
    try:
        if not query:
            view["latest"] = browse.latest(filters | {"status": status}, visit.offset)
        elif status == "active":
            view = _recalled(visit, query, filters, limit)
        else:
            found = browse.search(filters | {"status": status, "query": query}, limit)
            view = {"found": {"": found.items}, "has_more": found.has_more}
    except InvalidInput as error:
        view["problem"] = str(error)
    filtered = any(given.values()) or status != "active"
    return visit.render("search", view=view, query=query, filtered=filtered)


def _recalled(visit: Visit, query: str, filters: dict[str, Any], limit: int) -> dict[str, Any]:
    memory = visit.memory
    reply = memory.recall(query, limit=limit, scope="auto" if visit.project else "all", **filters)
    ranked = [*reply["results"], *reply.get("possibly_stale", [])]
    groups: dict[str, list[Any]] = {
        "": sorted(ranked, key=lambda row: row["rank"]),
        "Said in conversations": reply.get("said", []),
        "Sessions": reply.get("sessions_matched", []),
        "Commits": reply.get("historical_matches", []),
    }
    found = {
        heading: memory.browse.matches(rows, query, filters["as_of"])
        for heading, rows in groups.items()
        if rows
    }
    return {"found": found, "has_more": reply.get("has_more"), "reply": reply}

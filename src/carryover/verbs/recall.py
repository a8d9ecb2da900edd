"""`recall`: search, and say how far to trust what was found."""

from collections.abc import Container

from carryover.arguments.recall import RecallArguments
from carryover.entries.context import Context, Work
from carryover.model.filters import EntryFilter
from carryover.model.ids import short_id
from carryover.model.limits import REPLY_CHARS
from carryover.model.records import Entry
from carryover.model.replies import ROWS_CHARS, Reply, compact, day, fitting, size_of
from carryover.model.retrieved import Retrieved
from carryover.text.cautions import STALE_WARNING, cautions, staleness_fields
from carryover.text.quoting import preview
from carryover.text.warnings import warnings_on
from carryover.verbs.excerpts import excerpt
from carryover.verbs.matches import Findings, Group, find
from carryover.verbs.rows import Rows

_CONTENT_CHARS = 1_500
_ROW_OVERHEAD = 200
_PREVIEW_CHARS = 160
_SUMMARY_CHARS = 400
_ALSO_SHOWN = 3


def recall(context: Context, given: RecallArguments) -> Reply:
    context.searcher.anticipate(given.query)
    with context.read_to_search(given.project) as work:
        findings = find(work, given)
        past = findings.set_apart[: given.limit] if given.intent == "current" else findings.commits
        rows = _rows(work, findings, [*findings.groups, *(Group(h, []) for h in past)], given.query)
    ranked = [{"rank": rank} | row for rank, row in enumerate(rows[: len(findings.groups)], 1)]
    stale = [row for row in ranked if "last_known" in row]
    was_said = any(row["match"] == "strong" for row in findings.said)
    no_answer = not was_said and not any(hit.strong for hit in _best_hits(findings))
    sessions = [hit for hit in findings.sessions if hit.strong or no_answer]
    head = compact(stale_warning=STALE_WARNING if stale else None)
    reply = (
        head
        | {"results": [row for row in ranked if "last_known" not in row]}
        | compact(
            possibly_stale=stale,
            historical_matches=rows[len(ranked) :],
            excluded_nonhistorical=given.intent == "history" and (len(findings.set_apart) or None),
            sessions_matched=[_session_row(hit, given.query) for hit in sessions],
            said=findings.said,
            no_answer=no_answer,
            has_more=findings.has_more or len(rows) < len(findings.groups),
            undated_skipped=findings.undated_skipped or None,
            elsewhere=findings.elsewhere or None,
            hint=_hint(context, findings, rows, no_answer),
            mode="keyword" if findings.keyword_mode else None,
        )
    )
    # The rows have taken their room first.
    while findings.said and size_of(reply) > REPLY_CHARS:
        findings.said.pop()
    return reply


def _best_hits(findings: Findings) -> list[Retrieved]:
    return [*(group.best for group in findings.groups), *findings.sessions, *findings.commits]


def _rows(work: Work, findings: Findings, groups: list[Group], query: str) -> list[Reply]:
    entries = [group.best.entry for group in groups]
    describe = Rows(work, entries)
    mapped = _with_maps(work, entries)
    room = min(_CONTENT_CHARS, ROWS_CHARS // max(len(groups), 1) - _ROW_OVERHEAD)

    def row(best: Retrieved, others: list[Retrieved]) -> Reply:
        entry = best.entry
        plain = describe.brief(entry, excerpt(best, query, room)) | compact(
            match=_match(best),
            has_map=entry.topic in mapped and entry.kind != "map",
            also_matched=[_also_row(hit) for hit in others[:_ALSO_SHOWN]],
        )
        fields, stale = plain | cautions(best), staleness_fields(best, findings.now)
        if stale:
            fields = {"last_known" if name == "content" else name: v for name, v in fields.items()}
        return fields | stale

    return fitting(row(*group) for group in groups)


def _with_maps(work: Work, entries: list[Entry]) -> Container[str | None]:
    """The topics of these that have a map. Most stores have none, which is soon known."""
    maps = EntryFilter(kinds=["map"])
    if not work.tx.entries.count_up_to(maps, 1):
        return ()
    topics = [entry.topic for entry in entries if entry.topic]
    return work.tx.entries.count_by("topic", maps._replace(topics=topics))


def _match(hit: Retrieved) -> str:
    return "strong" if hit.strong else "weak"


def _also_row(hit: Retrieved) -> Reply:
    return compact(
        entry_id=short_id(hit.entry.id),
        kind=hit.entry.kind,
        preview=preview(hit.entry.content, _PREVIEW_CHARS),
        added=day(hit.entry.at),
        origin=hit.entry.origin if hit.entry.origin != "own" else None,
        by=hit.entry.by,
        warning="; ".join(warnings_on(hit)),
    )


def _session_row(hit: Retrieved, query: str) -> Reply:
    content = excerpt(hit, query, _SUMMARY_CHARS)
    return compact(
        entry_id=short_id(hit.entry.id),
        session_id=hit.entry.session and short_id(hit.entry.session),
        content=content,
        content_chars=len(hit.entry.content) if content != hit.entry.content else None,
        added=day(hit.entry.at),
        match=_match(hit),
        branch=hit.unmerged and hit.entry.branch,
        unmerged=hit.unmerged,
    )


def _hint(context: Context, findings: Findings, rows: list[Reply], no_answer: bool) -> str:
    hints = []
    if no_answer and findings.set_apart:
        hints.append("Entries that match were set apart by intent. Try intent any.")
    elif no_answer and (rows or findings.said):
        hints.append(
            "No match is sure. Use a row only if it says what you asked. If none does, try other "
            "words in queries, or say that it isn't known."
        )
    elif no_answer:
        hints.append(
            "Nothing found. Try other words or fewer filters; learn the answer once known."
        )
    if findings.said:
        hints.append(
            "said is unchecked talk, as of its day: a memory or a later word overrules it."
        )
    if findings.elsewhere:
        hints.append("Other projects have strong matches: scope all shows them.")
    if any("content_chars" in row for row in (*rows, *findings.said)):
        hints.append("A row with content_chars is an excerpt: inspect view=entries reads it whole.")
    if len(rows) < len(findings.groups):
        hints.append("More rows matched than a reply can hold. Narrow the search.")
    models = context.searcher.models
    if findings.keyword_mode and models.enabled and models.problem:
        hints.append(f"Searched by keyword only. {models.problem}")
    return " ".join(hints)

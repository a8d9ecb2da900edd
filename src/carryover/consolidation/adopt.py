"""Taking in the scenes and rules that another tool consolidated. Nothing here is retired."""

from typing import Any

from carryover.consolidation.journal import Journal
from carryover.consolidation.rewriter import Rewriter
from carryover.consolidation.tracer import Tracer
from carryover.entries.context import Work
from carryover.model.ids import new_id
from carryover.model.records import Entry
from carryover.text.outlines import parse
from carryover.text.tiers import Charter


def adopt_scene(
    work: Work, name: str, summary: str, heat: int, body: str, **fields: Any
) -> list[Entry]:
    """The new entries, each of which has these fields. A known scene keeps its summary and heat."""
    rewriter = _rewriter(work, fields)
    known = work.tx.topics.named_in(work.project_id, name)
    if known and known.scene_heat and known.summary:
        summary, heat = known.summary, known.scene_heat
    rewriter.scene(name, summary.strip() or name, min(max(heat, 1), 5), body)
    return rewriter.created


def adopt_rules(work: Work, role: Charter, markdown: str, **fields: Any) -> list[Entry]:
    rewriter = _rewriter(work, fields)
    if parse(markdown):
        rewriter.rules(role, markdown)
    return rewriter.created


def _rewriter(work: Work, fields: dict[str, Any]) -> Rewriter:
    # The journal isn't kept: an import has an undo of its own.
    return Rewriter(Journal(work, new_id()), Tracer(work), lambda entry: False, **fields)

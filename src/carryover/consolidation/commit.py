"""`commit` and `abort`: the two ends of a run."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from carryover.arguments.consolidate import ConsolidateArguments, SceneArguments
from carryover.briefing.progress import count_waiting
from carryover.briefing.unread import Bookmark, bookmark_of, save_bookmark
from carryover.consolidation.credit import credit
from carryover.consolidation.journal import Journal
from carryover.consolidation.leases import Lease, lease_of, refuse_if_spoiled, release
from carryover.consolidation.memories import check_memory, rewrite_handoff, save_memory
from carryover.consolidation.pairs import apply_ruling, leave_open
from carryover.consolidation.rewriter import Rewriter
from carryover.consolidation.runs import note_commit
from carryover.consolidation.tracer import Tracer
from carryover.consolidation.verdicts import apply_verdicts
from carryover.entries.context import Context, Work
from carryover.entries.drafts import prepare
from carryover.model.errors import InvalidInput
from carryover.model.filters import EVERY_ENTRY
from carryover.model.replies import Reply, compact, fitting
from carryover.search.backlog import add_prepared
from carryover.text.outlines import parse
from carryover.text.scene_parts import SCENES_PER_RUN
from carryover.text.scrubber import Scrubber
from carryover.text.tiers import Charter, over_budget

_SCENES_CHARS = 6_000
_MEMORIES_CHARS = 10_000
_PROBLEMS_SHOWN = 10


def commit(context: Context, given: ConsolidateArguments, *, lenient: bool = False) -> Reply:
    """`lenient` leaves out a memory that fails its checks, where it would refuse the commit."""
    prepare(context, given.memories or ())
    with context.write(given.project) as work:
        lease = _held(work, given.lease)
        refuse_if_spoiled(work, lease)
        # A caller that knows nothing of conversations must not use them up.
        if given.memories is None and lease.messages and not given.handoffs:
            lease = lease._replace(messages=(), bookmark=None)
        journal = Journal(work, lease.token)
        reply = _apply(journal, lease, given, lenient)
        finish(journal, lease)
        changed = journal.has_changes()
        note_commit(work, lease, changed, len(reply.get("refused", ())))
        counts = {"credited": len(lease.atoms), "remaining": count_waiting(work)}
        counts |= compact(sessions_remaining=len(bookmark_of(work).behind) or None)
        add_prepared(work.tx, context.searcher.models)
    context.catch_up()
    return {"changed": changed, **counts, **reply}


def abort(context: Context, given: ConsolidateArguments) -> Reply:
    with context.write(given.project, even_if_off=True) as work:
        _held(work, given.lease)
        release(work)
        return {"aborted": True, "remaining": count_waiting(work)}


def finish(journal: Journal, lease: Lease) -> None:
    """Credit exactly the window that the run was handed."""
    credit(journal, lease.through)
    if lease.bookmark:
        save_bookmark(journal.work, Bookmark(*lease.bookmark))
    release(journal.work)
    # A run that read nothing and wrote nothing must not use up the undo of the one before.
    if lease.atoms or lease.messages or journal.has_changes():
        journal.keep()


def check_budget(markdown: str) -> None:
    if problem := over_budget(parse(Scrubber().text(markdown))):
        raise InvalidInput(problem)


@contextmanager
def blaming(argument: str) -> Iterator[None]:
    """Name the argument in any complaint about it."""
    try:
        yield
    except InvalidInput as error:
        raise InvalidInput(f"{argument}: {error}") from None


def rewrite_scenes(rewriter: Rewriter, scenes: Sequence[SceneArguments]) -> list[Reply]:
    if len(scenes) > SCENES_PER_RUN:
        raise InvalidInput(f"scenes is over the limit of {SCENES_PER_RUN} at a time. Send fewer.")
    names = [" ".join(scene.name.casefold().split()) for scene in scenes]
    written = []
    for index, scene in enumerate(scenes):
        with blaming(f"scenes[{index}]"):
            if names[index] in names[:index]:
                raise InvalidInput("an earlier scene has this name. Make them one.")
            body = scene.body or None
            written.append(rewriter.scene(scene.name, scene.summary, scene.heat, body))
    return written


def _held(work: Work, token: str | None) -> Lease:
    lease = lease_of(work)
    if lease is None or lease.token != token:
        raise InvalidInput(
            "lease: this is not the project's current lease. Its run has ended, or it expired "
            "and another run began. Nothing was written; call begin."
        )
    return lease


def _distil(work: Work, lease: Lease, given: ConsolidateArguments, lenient: bool) -> Reply:
    messages = work.tx.entries.find(EVERY_ENTRY._replace(ids=lease.messages), "written")
    memories, problems = [], list[str]()
    for index, memory in enumerate(given.memories or ()):
        with _noting(problems, f"memories[{index}]"):
            memories.append(check_memory(work, memory, messages))
    for index, handoff in enumerate(given.handoffs):
        with _noting(problems, f"handoffs[{index}]"):
            rewrite_handoff(work, handoff, messages)
    for index, ruling in enumerate(given.rulings):
        with _noting(problems, f"rulings[{index}]"):
            apply_ruling(work, ruling, lease.pairs)
    leave_open(work, lease.pairs, given.rulings)
    if problems and not lenient:
        listed = " ".join(problems[:_PROBLEMS_SHOWN])
        raise InvalidInput(f"{listed} Nothing was saved: commit all of them again.")
    saved = fitting([save_memory(work, memory) for memory in memories], _MEMORIES_CHARS)
    return compact(memories=saved, refused=problems[:_PROBLEMS_SHOWN])


@contextmanager
def _noting(problems: list[str], argument: str) -> Iterator[None]:
    """All are reported together, so that one more call can mend them."""
    try:
        yield
    except InvalidInput as error:
        problems.append(f"{argument}.{error}")


def _apply(journal: Journal, lease: Lease, given: ConsolidateArguments, lenient: bool) -> Reply:
    work = journal.work
    as_shown = EVERY_ENTRY._replace(ids=lease.shown, changed_through=lease.opened)
    seen = {entry.id for entry in work.tx.entries.find(as_shown)}
    verdicts = apply_verdicts(work, lease, given.verdicts)
    # After the verdicts, which refuse an atom that has changed, and before what may cite it.
    distilled = _distil(work, lease, given, lenient)
    tracer = Tracer(work, [*lease.atoms, *lease.shown, *lease.messages])
    rewriter = Rewriter(journal, tracer, lambda entry: entry.id in seen)
    return distilled | compact(
        verdicts=verdicts,
        scenes=fitting(rewrite_scenes(rewriter, given.scenes), _SCENES_CHARS),
        persona=_rules(rewriter, "persona", given.persona),
        doctrine=_rules(rewriter, "doctrine", given.doctrine),
        **rewriter.notes(),
    )


def _rules(rewriter: Rewriter, charter: Charter, markdown: str | None) -> Reply | None:
    if not markdown:
        return None
    with blaming(charter):
        check_budget(markdown)
        return rewriter.rules(charter, markdown)

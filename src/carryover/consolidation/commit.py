"""`commit` and `abort`: the two ends of a run."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from carryover.arguments.consolidate import ConsolidateArguments, SceneArguments
from carryover.briefing.progress import count_waiting, credit
from carryover.consolidation.journal import Journal
from carryover.consolidation.leases import Lease, is_spoiled, lease_of, release
from carryover.consolidation.rewriting import Rewriter
from carryover.consolidation.runs import note_commit
from carryover.consolidation.tracing import Tracer
from carryover.consolidation.verdicts import apply_verdicts
from carryover.entries.context import Context, Work
from carryover.model.errors import InvalidInput
from carryover.model.filters import EVERY_ENTRY
from carryover.model.replies import Reply, compact, fitting
from carryover.text.outlines import parse
from carryover.text.scene_parts import SCENES_PER_RUN
from carryover.text.scrubbing import Scrubber
from carryover.text.tiers import Charter, over_budget

_SCENES_CHARS = 12_000


def commit(context: Context, given: ConsolidateArguments) -> Reply:
    with context.write(given.project) as work:
        lease = _held(work, given.lease)
        refuse_if_spoiled(work, lease)
        journal = Journal(work, lease.token)
        reply = _apply(journal, lease, given)
        finish(journal, lease)
        note_commit(work, lease, journal.has_changes)
        counts = {"credited": len(lease.atoms), "remaining": count_waiting(work)}
    context.catch_up()
    return {"changed": journal.has_changes, **counts, **reply}


def abort(context: Context, given: ConsolidateArguments) -> Reply:
    with context.write(given.project, even_if_off=True) as work:
        _held(work, given.lease)
        release(work)
        return {"aborted": True, "remaining": count_waiting(work)}


def finish(journal: Journal, lease: Lease) -> None:
    """Credit exactly the window that the run was handed."""
    credit(journal.work, lease.through, journal.numbers())
    release(journal.work)
    # A run that read nothing and wrote nothing must not use up the undo of the one before.
    if lease.atoms or journal.has_changes:
        journal.keep()


def refuse_if_spoiled(work: Work, lease: Lease) -> None:
    if is_spoiled(work, lease):
        raise InvalidInput(
            "Something that this run read has been forgotten since, so nothing was written. "
            "Start the run again, and use only what it gives you then."
        )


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


def _apply(journal: Journal, lease: Lease, given: ConsolidateArguments) -> Reply:
    work = journal.work
    as_shown = EVERY_ENTRY._replace(ids=lease.shown, changed_through=lease.opened)
    seen = {entry.id for entry in work.tx.entries.find(as_shown)}
    verdicts = apply_verdicts(journal, lease, given.verdicts)
    tracer = Tracer(work, [*lease.atoms, *lease.shown])
    rewriter = Rewriter(journal, tracer, lambda entry: entry.id in seen)
    return compact(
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

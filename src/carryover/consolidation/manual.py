"""`Memory.consolidation.manual`."""

from collections.abc import Sequence
from datetime import datetime
from itertools import accumulate, takewhile

from carryover.arguments.consolidate import SceneArguments
from carryover.briefing.atoms import updated_since
from carryover.briefing.progress import count_waiting, waiting, watermark_time
from carryover.briefing.rules import rules_for_prompt, rules_of
from carryover.briefing.scenes import Scene, read_scenes
from carryover.consolidation import tidy
from carryover.consolidation.commit import check_budget, finish, rewrite_scenes
from carryover.consolidation.journal import Journal
from carryover.consolidation.leases import (
    COMMANDS,
    Lease,
    live_lease,
    refuse_if_spoiled,
    release,
    take,
)
from carryover.consolidation.rewriter import Rewriter
from carryover.consolidation.steps import lease_of_commands, step
from carryover.consolidation.tracer import Tracer
from carryover.entries.context import Context, Work
from carryover.model.consolidated import Consolidated, SceneText, Window
from carryover.model.errors import InvalidInput
from carryover.model.filters import EVERY_ENTRY
from carryover.model.records import Entry
from carryover.model.replies import Reply
from carryover.text.scrubber import Scrubber
from carryover.text.tiers import Charter

_WINDOW_CHARS = 500_000


class ManualRun:
    """A run made of separate calls, even from separate processes, which pass on no token.

    Each write commits alone, and is refused while a run of another kind holds the project.
    """

    def __init__(self, context: Context) -> None:
        self._context = context

    def so_far(self) -> Consolidated:
        """The project's scenes and rules, and how far its atoms have been read."""
        with self._context.read() as work:
            return _so_far(work, read_scenes(work))

    def atoms(self, since: datetime | None = None, *, unread: bool = False) -> list[Entry]:
        """Those saved or changed after a time, or with `unread` those that no run has read."""
        with self._context.read() as work:
            if unread:
                return [atom for _, atom in waiting(work, count_waiting(work))]
            return updated_since(work, since)

    def rules_for(self, prompt: str) -> list[Entry]:
        """The conditional rules whose occasion a prompt names."""
        with self._context.read() as work:
            return rules_for_prompt(work, prompt)

    def begin(self, limit: int, since: datetime | None = None) -> Window | Reply:
        """Take the project's lease and the next atoms, or reply `busy` as `consolidate` does.

        With `since`, what is passed over earns no credit.
        """

        def read(work: Work, lease: Lease) -> tuple[Window, Lease]:
            due = waiting(work, limit)
            atoms = updated_since(work, since, limit) if since else [atom for _, atom in due]
            sizes = accumulate(len(atom.content) for atom in atoms)
            atoms = atoms[: sum(size <= _WINDOW_CHARS for size in sizes)]
            ids = {atom.id for atom in atoms}
            covered = list(takewhile(lambda row: row[1].id in ids, due))
            remaining = count_waiting(work) - len(covered)
            so_far = _so_far(work, scenes := read_scenes(work))
            parts = [part for scene in scenes for part in scene.parts]
            return Window(atoms, remaining, so_far), lease._replace(
                holder=COMMANDS,
                atoms=[atom.id for _, atom in covered],
                shown=[entry.id for entry in (*atoms, *so_far.persona, *so_far.doctrine, *parts)],
                through=(covered[-1][0] if covered else 0) if remaining else lease.opened,
            )

        return take(self._context, None, read)

    def write_scenes(self, scenes: Sequence[SceneArguments]) -> Reply:
        """All or none. A name that is in use overwrites that scene."""
        with step(self._context) as journal:
            rewriter = _rewriter(journal)
            return {"scenes": rewrite_scenes(rewriter, scenes), **rewriter.notes()}

    def write_rules(self, charter: Charter, markdown: str, *, force: bool = False) -> Reply:
        """Replace the persona or the doctrine. `force` lifts the budgets."""
        if not force:
            check_budget(markdown)
            scrubber = Scrubber()
            if charter == "persona" and scrubber.text(markdown) and scrubber.kinds:
                raise InvalidInput(
                    f"It holds a credential ({', '.join(scrubber.kinds)}), and every project reads "
                    "the persona. Take it out, or pass --force to store the text with it redacted."
                )
        with step(self._context) as journal:
            rewriter = _rewriter(journal)
            return {"rules": rewriter.rules(charter, markdown), **rewriter.notes()}

    def dedup_atoms(self, *, everywhere: bool, apply: bool) -> list[list[Entry]]:
        """Each set of atoms with one text, led by the one that `apply` folds the others into."""
        return tidy.dedup_atoms(self._context, everywhere=everywhere, apply=apply)

    def dedup_scenes(self, *, apply: bool) -> list[list[str]]:
        """The names of each set of scenes on one subject, led by the one that `apply` keeps."""
        groups = tidy.dedup_scenes(self._context, apply=apply)
        return [[scene.topic.name for scene in group] for group in groups]

    def finish(self) -> tuple[int, int] | None:
        """Credit the window and free the project. Gives how many atoms were read, and remain."""
        with self._context.write() as work:
            if (lease := lease_of_commands(work)) is None:
                return None
            refuse_if_spoiled(work, lease)
            finish(Journal.resume(work, lease.token), lease)
            return len(lease.atoms), count_waiting(work)

    def unlock(self) -> bool:
        """End whichever run holds the project, crediting nothing. False if there was none."""
        with self._context.write(even_if_off=True) as work:
            held = live_lease(work) is not None
            release(work)
            return held


def _rewriter(journal: Journal) -> Rewriter:
    """A write replaces the whole text, except what others have added since the run began."""
    work, lease = journal.work, lease_of_commands(journal.work)
    if lease is None:
        return Rewriter(journal, Tracer(work), lambda entry: True)
    before = EVERY_ENTRY._replace(changed_through=lease.opened)

    def may_drop(entry: Entry) -> bool:
        was_there = work.tx.entries.first(before._replace(ids=[entry.id]))
        return bool(was_there) or entry.id in journal.spans()

    return Rewriter(journal, Tracer(work, lease.shown), may_drop)


def _so_far(work: Work, scenes: list[Scene]) -> Consolidated:
    lease = live_lease(work)
    return Consolidated(
        [
            SceneText(each.topic, each.summary, each.body, each.heat, each.updated)
            for each in scenes
        ],
        rules_of(work, "persona"),
        rules_of(work, "doctrine"),
        watermark_time(work),
        count_waiting(work),
        lease.expires if lease else None,
    )

"""`Memory.consolidation.manual`."""

from collections.abc import Sequence
from datetime import datetime

from carryover.arguments.consolidate import SceneArguments
from carryover.briefing.atoms import updated_since
from carryover.briefing.progress import count_waiting, waiting, watermark_time
from carryover.briefing.rules import rules_for_prompt, rules_of
from carryover.briefing.scenes import Scene, read_scenes
from carryover.consolidation import steps, tidying
from carryover.consolidation.leases import live_lease
from carryover.entries.context import Context, Work
from carryover.model.consolidated import Consolidated, SceneText, Window
from carryover.model.records import Entry
from carryover.model.replies import Reply
from carryover.text.tiers import Charter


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
        """Take the project's lease and the next atoms, or reply `busy` as `consolidate` does."""

        def describe(work: Work, atoms: list[Entry], remaining: int) -> tuple[Reply, list[Entry]]:
            so_far = _so_far(work, scenes := read_scenes(work))
            parts = [part for scene in scenes for part in scene.parts]
            shown = [*so_far.persona, *so_far.doctrine, *parts]
            return {"window": Window(atoms, remaining, so_far)}, shown

        reply = steps.cut_window(self._context, limit, since, describe)
        window: Window | None = reply.get("window")
        return window or reply

    def write_scenes(self, scenes: Sequence[SceneArguments]) -> Reply:
        """All or none. A name that is in use overwrites that scene."""
        return steps.write_scenes(self._context, scenes)

    def write_rules(self, charter: Charter, markdown: str, *, force: bool = False) -> Reply:
        """Replace the persona or the doctrine. `force` lifts the budgets."""
        return steps.write_rules(self._context, charter, markdown, force=force)

    def dedup_atoms(self, *, everywhere: bool, apply: bool) -> list[list[Entry]]:
        """Each set of atoms with one text, led by the one that `apply` folds the others into."""
        return tidying.dedup_atoms(self._context, everywhere=everywhere, apply=apply)

    def dedup_scenes(self, *, apply: bool) -> list[list[str]]:
        """The names of each set of scenes on one subject, led by the one that `apply` keeps."""
        groups = tidying.dedup_scenes(self._context, apply=apply)
        return [[scene.topic.name for scene in group] for group in groups]

    def finish(self) -> tuple[int, int] | None:
        """Credit the window and free the project. Gives how many atoms were read, and remain."""
        return steps.mark_done(self._context)

    def unlock(self) -> bool:
        """End whichever run holds the project, crediting nothing. False if there was none."""
        return steps.unlock(self._context)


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

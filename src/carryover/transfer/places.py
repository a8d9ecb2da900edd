"""Which project each item goes to, looked up once a transaction rather than once an item."""

from collections.abc import Sequence

from carryover.entries.context import Work
from carryover.entries.places import NOWHERE, Place, locate
from carryover.model.errors import InvalidInput, ProjectOff
from carryover.model.records import Project
from carryover.transfer.items import NO_PROJECT


class Places:
    def __init__(self, project: str | None, *, writing: bool) -> None:
        self._project, self._writing = project, writing
        self._entered: dict[str | None, Work] = {}
        # A project that is only looked at isn't stored, and would get a new id each time.
        self._seen: dict[str | None, Place] = {}
        # The projects that entering has stored, for the run to note.
        self.created: list[Project] = []

    def begin(self, work: Work) -> None:
        """Start on a new transaction, in which a project's mode may be another."""
        self.everywhere = work
        self._entered.clear()

    def enter(self, reference: str | None) -> Work:
        """Raises `ProjectOff` for the import's own project, and `InvalidInput` for an item's."""
        if reference not in self._entered:
            self._entered[reference] = self._enter(reference)
        return self._entered[reference]

    def add_aliases(self, reference: str, others: Sequence[str]) -> None:
        """Let a project answer to these too, except those that another one answers to."""
        work = self.enter(reference)
        project = work.place.project
        unknown = [locate(work.tx, None, other) for other in others]
        new = [a for p in unknown if p.project and not p.stored for a in p.project.aliases]
        if self._writing and project and new:
            work.tx.projects.save(project._replace(aliases=(*project.aliases, *dict.fromkeys(new))))
            self._entered.clear()

    def _enter(self, reference: str | None) -> Work:
        if reference == NO_PROJECT:
            here = self._look(None)
            if self._project or here.mode == "isolated":
                return self.enter(None)
            return self._within(NOWHERE)
        place = self._look(reference)
        if not self._writing:
            return self._within(place)
        work = self.everywhere.enter(reference or self._project)
        if work.place.project and not place.stored:
            self.created.append(work.place.project)
        return work

    def _look(self, reference: str | None) -> Place:
        context = self.everywhere.context
        if self._writing or reference not in self._seen:
            named = reference or self._project or context.project
            self._seen[reference] = locate(self.everywhere.tx, context.site, named)
        if self._seen[reference].mode != "off":
            return self._seen[reference]
        if reference:
            raise InvalidInput(
                "Memory is off for its project. Turn it on with `carryover project on`."
            )
        raise ProjectOff

    def _within(self, place: Place) -> Work:
        viewer = place.project.id if place.project else None
        return self.everywhere._replace(tx=self.everywhere.tx.seen_from(viewer), place=place)

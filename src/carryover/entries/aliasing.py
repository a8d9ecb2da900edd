"""Giving the project in view more names."""

from collections.abc import Sequence

from carryover.arguments.base import shown
from carryover.entries.context import Work
from carryover.entries.places import locate
from carryover.model.errors import InvalidInput


def add_aliases(work: Work, references: Sequence[str], argument: str) -> None:
    project = work.place.project
    if project is None:
        return
    aliases = list(project.aliases)
    for reference in references:
        place = locate(work.tx, None, reference)
        if place.stored and place.stored.id != project.id:
            raise InvalidInput(
                f"{argument}: {shown(reference)} is another project. "
                "If they are one, join them with `carryover project merge`."
            )
        aliases += place.project.aliases if place.project else ()
    if (united := tuple(dict.fromkeys(aliases))) != project.aliases:
        work.tx.projects.save(project._replace(aliases=united))

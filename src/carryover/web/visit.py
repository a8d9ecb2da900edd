"""One request: what it asks for, the project in view, and how to answer it."""

from datetime import date, datetime, time
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from starlette.datastructures import ImmutableMultiDict
from starlette.requests import Request
from starlette.responses import HTMLResponse

from carryover.memory import Memory
from carryover.model.errors import InvalidArgument, NotFound
from carryover.model.ids import short_id
from carryover.model.records import Entry, Project
from carryover.web.environment import TEMPLATES

_ALL = "all"
_LAST_OFFSET = 1_000_000
# These describe how a page was reached, and are not passed on.
_PASSING = ("token", "done", "undo")


class Visit:
    def __init__(self, memory: Memory, request: Request) -> None:
        self.request, self.query = request, request.query_params
        self.form = ImmutableMultiDict[str, str]()
        self.projects: list[Project] = []
        self.project: Project | None = None
        self._outer = memory

    def choose_project(self) -> None:
        """The one named in the address, or else the working folder's, or else all of them."""
        self.projects, self.project = self._outer.browse.projects()
        if chosen := self.query.get("project"):
            self.project = next((p for p in self.projects if short_id(p.id) == chosen), None)
            if self.project is None and chosen != _ALL:
                raise NotFound("That project is no longer here. Choose another.")

    @property
    def memory(self) -> Memory:
        return self._within(self.project and self.project.id)

    def at_home_of(self, entry: str) -> Memory:
        """From within an entry's own project, where its sources and its branch can be judged."""
        return self._within(self.memory.browse.project_of(entry))

    def _within(self, project: str | None) -> Memory:
        # The home folder is no project.
        return self._outer.for_caller(
            project=project or "", folder=None if project else Path.home()
        )

    @property
    def subject(self) -> str:
        """The id in the address."""
        return str(self.request.path_params["id"])

    @property
    def offset(self) -> int:
        given = self.query.get("offset", "0")
        if not (given.isdecimal() and len(given) < 9 and int(given) <= _LAST_OFFSET):
            raise InvalidArgument(f"offset must be a whole number up to {_LAST_OFFSET:,}.")
        return int(given)

    def day(self, name: str, clock: time) -> str | None:
        """A day from the calendar is the reader's own, as every time on the page is."""
        given = self.query.get(name, "")
        try:
            return datetime.combine(date.fromisoformat(given), clock).astimezone().isoformat()
        except (OverflowError, OSError, ValueError):
            return given or None

    @property
    def project_key(self) -> str:
        return short_id(self.project.id) if self.project else _ALL

    def is_off(self, entry: Entry) -> bool:
        """Where memory is off, an entry can only be taken out."""
        return any(p.id == entry.project and p.mode == "off" for p in self.projects)

    def url(self, path: str, /, **parameters: object) -> str:
        """An address that keeps the project in view."""
        given = {name: value for name, value in parameters.items() if value}
        return f"{path}?{urlencode({'project': self.project_key} | given)}"

    def again(self, /, **changes: object) -> str:
        """This page's address, with some parameters changed."""
        kept = {name: value for name, value in self.query.items() if name not in _PASSING}
        return self.url(self.request.url.path, **kept | changes)

    def render(self, template: str, status: int = 200, **values: Any) -> HTMLResponse:
        page = TEMPLATES.get_template(f"{template}.html")
        return HTMLResponse(page.render(values, visit=self, now=self._outer.now()), status)

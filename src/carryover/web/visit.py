"""One request: what it asks for, the project in view, and how to answer it."""

import secrets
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

_ALL, _HERE = "all", "here"
_LAST_OFFSET = 1_000_000
# These describe how a page was reached, and are not passed on.
_PASSING = ("token", "done", "undo", "about", "branch", "redacted", "paired")
# These go along to another project.
_ASKED = ("q", "kind", "status", "topic", "since", "as_of", "tab")


class Visit:
    def __init__(self, memory: Memory, request: Request) -> None:
        self.request, self.query = request, request.query_params
        self.form = ImmutableMultiDict[str, str]()
        self.projects: list[Project] = []
        self.project: Project | None = None
        # Tells this showing of a page from any other.
        self.once = secrets.token_hex(8)
        self._outer = memory
        self._unstored: Project | None = None

    def choose_project(self) -> None:
        """The one named in the address, or else the working folder's, or else all of them."""
        self.projects, here = self._outer.browse.projects()
        if here and all(project.id != here.id for project in self.projects):
            self._unstored = here
            self.projects.append(here)
        self.projects.sort(key=lambda project: project.name.casefold())
        known = {self.key_of(project): project for project in (None, *self.projects)}
        chosen = self.query.get("project") or _HERE
        if chosen not in (*known, _HERE):
            raise NotFound("That project is no longer here. Choose another.")
        self.project = here if chosen == _HERE else known[chosen]

    @property
    def memory(self) -> Memory:
        if self.project and self.project is self._unstored:
            return self._outer
        return self._within(self.project and self.project.id)

    def at_home_of(self, entry: str) -> Memory:
        """From within an entry's own project, where its sources and its branch can be judged."""
        try:
            return self._within(self.memory.browse.project_of(entry))
        except NotFound:
            raise NotFound(
                "There is no such entry here. It may have been forgotten, or be in an isolated "
                "project."
            ) from None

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

    @property
    def project_key(self) -> str:
        return self.key_of(self.project)

    def key_of(self, project: Project | None) -> str:
        """A project has no lasting id until something is stored for it."""
        if project is None:
            return _ALL
        return _HERE if project is self._unstored else short_id(project.id)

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

    def elsewhere(self, project: Project | None, path: str) -> str:
        """A list of another project, with the same question and filters."""
        asked = {n: self.query.get(n) for n in _ASKED if path == self.request.url.path}
        return self.url(path, **asked, project=self.key_of(project))

    @property
    def back(self) -> str:
        """Where a form leads afterwards. A page that answers a form passes on where that led."""
        if self.request.method == "POST":
            return self.form.get("back") or self.url("/")
        return self.again()

    def render(self, template: str, status: int = 200, **values: Any) -> HTMLResponse:
        page = TEMPLATES.get_template(f"{template}.html")
        return HTMLResponse(page.render(values, visit=self, now=self._outer.now()), status)

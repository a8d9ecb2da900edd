"""A remote Carryover, as a machine calls it. All that is sent to one goes through here.

The prompt's hook imports this, so it must stay free of anything slow to import.
"""

import json
import time
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from math import inf
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

from carryover.git.sites import Head, LocalSite
from carryover.model import errors
from carryover.model.errors import CarryoverError, ProjectOff, ServerAway, StoreError, TooLarge
from carryover.model.limits import REQUEST_BYTES
from carryover.model.wire import Malformed, decode, encode, hints_of
from carryover.remote.address import Address, address_of, key_for, saved_key
from carryover.remote.line import Line
from carryover.remote.messages import (
    OWN_SETTINGS,
    PROTOCOL,
    Clone,
    Folder,
    Outcome,
    Question,
    Visit,
)
from carryover.remote.modes import Modes, read_modes
from carryover.remote.zones import own_zone
from carryover.system.config import Config

_USUAL_SECONDS = 45
# An answer can lead to a new question, as when a merged branch brings other entries into view.
_ROUNDS = 6
_REASON_CHARS = 300


class Caller(NamedTuple):
    """As `Context` has them."""

    folder: Path | None
    conversation: str
    client: str | None = None
    project: str | None = None


class Server:
    """Nothing is checked or opened until the first call. Safe to share between threads."""

    def __init__(self, config: Config, patience: float = inf, deadline: float = inf) -> None:
        """A hook waits `patience` seconds for a reply, and after one that is late, for no other."""
        self.config, self._patience, self._deadline = config, patience, deadline
        self._git_seconds = min(1, patience / 4)

    @cached_property
    def address(self) -> Address:
        return address_of(self.config.server_url or "")

    @cached_property
    def _line(self) -> Line:
        return Line(self.address)

    def folder(self, name: str) -> Path:
        """For what is kept on this machine. No server gets what was meant for another."""
        return self.config.home / "remote" / f"{name}-{self._mark}"

    @cached_property
    def _mark(self) -> str:
        """A key that is replaced keeps its place. One that is given beside it is another's."""
        given = self.config.text("server_key")
        other = given if given and given != saved_key(self.config.home, self.address) else ""
        return f"{crc32(f'{self.address.url} {other}'.encode()):08x}"

    def is_off(self, folder: Path | None, project: str | None = None) -> bool:
        """In a folder, or in a project that is named from there."""
        references = {project} if project else set()
        return _is_off(read_modes(self.config), _sites(folder, references), references)

    def call(
        self,
        caller: Caller,
        function: str,
        arguments: Mapping[str, Any],
        *,
        even_if_off: bool = False,
        seconds: float = _USUAL_SECONDS,
        says: Callable[[str], bool] | None = None,
    ) -> Any:
        """The result, as JSON has it. The arguments must have been redacted.

        Raises `ProjectOff`, with nothing sent, if memory is off where the caller is or points.
        `says` tells whether the agent's instruction files have a text.
        """
        given = encode(arguments)
        references = {*filter(None, [caller.project]), *_projects_in(given)}
        sites = _sites(caller.folder, references)
        modes = read_modes(self.config) if sites or references else Modes({}, [], [])
        if not even_if_off:
            self._refuse_if_off(modes, sites, references)
        values = self.config.values
        visit = Visit(
            PROTOCOL,
            function,
            given,
            *caller[1:],
            folders={name: [_told(one, modes) for one in each] for name, each in sites.items()},
            settings={name: str(values[name]) for name in OWN_SETTINGS if name in values},
            zone=own_zone(),
        )
        answer = _Answers([one for each in sites.values() for one in each], self._git_seconds, says)
        for _ in range(_ROUNDS):
            outcome = self._send(visit, seconds)
            answers = {question.id: answer(question) for question in outcome.questions}
            if not outcome.is_void and all(answers[q.id] == q.assumed for q in outcome.questions):
                break
            visit = visit._replace(answers={**visit.answers, **answers})
        if outcome.error:
            raise _error(*outcome.error)
        return outcome.result

    def close(self) -> None:
        if "_line" in vars(self):
            self._line.close()

    def _refuse_if_off(
        self, modes: Modes, sites: Mapping[str, list[LocalSite]], references: set[str]
    ) -> None:
        if self.config.stores_nothing:
            raise ProjectOff("The user has set CARRYOVER_OFF or `off`, so nothing was sent.")
        if _is_off(modes, sites, references):
            raise ProjectOff(
                "Memory is off for this project, so nothing was sent to the server. "
                "The user can turn it on with `carryover project on`."
            )

    def _send(self, visit: Visit, seconds: float) -> Outcome:
        key, url = key_for(self.config, self.address), self.address.url
        body = json.dumps(encode(visit), ensure_ascii=False).encode(errors="replace")
        if len(body) > REQUEST_BYTES:
            raise TooLarge(f"A server takes at most {REQUEST_BYTES // 2**20} MB at once.")
        seconds = min(seconds, self._patience, self._deadline - time.monotonic())
        try:
            if seconds <= 0:
                raise TimeoutError
            status, reply = self._line.post(key, body, seconds)
        except TimeoutError:
            self._patience = 0 if self._patience < inf else inf
            raise ServerAway(f"The server at {url} didn't answer in time.") from None
        except OSError as error:
            reason = error.strerror or error
            raise ServerAway(f"The server at {url} can't be reached: {reason}.") from None
        if status != 200:
            raise self._refusal(status, reply)
        try:
            outcome: Outcome = decode(Outcome, json.loads(reply))
        except ValueError:
            raise ServerAway(f"The reply from {url} was cut short, or no Carryover's.") from None
        return outcome

    def _refusal(self, status: int, reply: bytes) -> CarryoverError:
        url = self.address.url
        if status == 401:
            from carryover.system.whole_files import discard

            # What was kept for when the server is away is no longer this machine's to have.
            discard(self.folder("copies"))
            return StoreError(
                f"The server at {url} doesn't accept your key, which may have been revoked. "
                f"Get another, and run `carryover setup --server {url}`."
            )
        if 300 <= status < 400:
            return StoreError(f"{url} redirects, and the key isn't sent on. Give its new address.")
        try:
            reason = str(json.loads(reply)["error"])[:_REASON_CHARS]
        except (ValueError, LookupError, TypeError):
            reason = "It may be no Carryover, or an older one." if status < 500 else "Try again."
        is_passing = status in (408, 429) or status >= 500
        failure = ServerAway if is_passing else TooLarge if status == 413 else StoreError
        return failure(f"The server at {url} answered {status}. {reason}")


class _Answers:
    """A server can ask only these few things, and only of the folders that it was told of."""

    def __init__(
        self, sites: list[LocalSite], git_seconds: float, says: Callable[[str], bool] | None
    ) -> None:
        self._sites = {site.folder: site for site in sites if site.root}
        self._git_seconds, self._says = git_seconds, says
        self._files: dict[str, object] = {}

    def __call__(self, question: Question) -> Any:
        if question.name == "says":
            [text] = decode(tuple[str], question.arguments)
            return bool(self._says and self._says(text))
        from carryover.git.files import Questions

        site = self._sites.get(question.folder)
        answering: object
        declared: object
        if site and site.checkout and question.name in ("has_any", "is_beside"):
            answering, declared = site.checkout, Head
        elif site and question.name in vars(Questions) and not question.name.startswith("_"):
            files = site.files(self._git_seconds)
            answering, declared = self._files.setdefault(site.folder, files), Questions
        else:
            raise Malformed
        *hints, _ = hints_of(getattr(declared, question.name)).values()
        if len(hints) != len(question.arguments):
            raise Malformed
        return encode(getattr(answering, question.name)(*map(decode, hints, question.arguments)))


def _projects_in(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        if isinstance(project := value.get("project"), str) and project.strip():
            yield project.strip()
        value = [item for key, item in value.items() if key not in ("metadata", "entry")]
    for item in value if isinstance(value, list) else ():
        yield from _projects_in(item)


def _sites(folder: Path | None, references: set[str]) -> dict[str, list[LocalSite]]:
    """As `Visit.folders` has them."""
    here = LocalSite(folder) if folder else None
    named = {"": here} | {reference: here and here.at(reference) for reference in references}
    sites = {name: [site] for name, site in named.items() if site}
    for chain in sites.values():
        while outer := chain[-1].outer():
            chain.append(outer)
    return sites


def _is_off(modes: Modes, sites: Mapping[str, list[LocalSite]], references: set[str]) -> bool:
    is_named = any(map(modes.is_off_by_name, references - sites.keys()))
    return is_named or any(modes.of(each[0]) == "off" for each in sites.values())


def _told(site: LocalSite, modes: Modes) -> Folder:
    head = site.checkout
    clone = head and Clone(head.remote, head.branch, head.commit, head.mark, head.lasting_commit)
    return Folder(site.folder, site.root, site.repository, modes.of(site), clone)


def _error(name: str, message: str) -> CarryoverError:
    known = vars(errors).get(name)
    is_ours = isinstance(known, type) and issubclass(known, CarryoverError)
    return known(message) if known and is_ours else CarryoverError(message)

"""Connecting this machine to a server, leaving it again, and saying how the connection is."""

import json
import os
from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple

from carryover.admin.projects import apply_to_projects_below
from carryover.consolidation.background import describe_runs
from carryover.entries.context import Context, Work, open_context
from carryover.model.errors import CarryoverError, ProjectOff
from carryover.model.findings import Finding
from carryover.model.ids import new_id
from carryover.model.version import __version__
from carryover.remote.address import key_file, key_for
from carryover.remote.copies import drop_copies
from carryover.remote.modes import PAST_MODES, Modes, adopt_modes, modes_file, read_modes
from carryover.remote.served import served
from carryover.remote.server import Server
from carryover.system.config import load_config
from carryover.system.hook_files import newest_first, replace
from carryover.text.quoting import counted


class Welcome(NamedTuple):
    person: str | None
    workspace: str
    is_read_only: bool
    version: str
    has_models: bool


def greet(context: Context, server: Server) -> str:
    """Says whose key it is, or raises why it can't be used."""
    person, workspace, is_read_only, version, has_models = _welcome(context._replace(folder=None))
    return (
        f"{server.address.url}, as {person} in the workspace {workspace}"
        f"{', read-only' * is_read_only} (Carryover {version}{', by keyword' * (not has_models)})"
    )


@served(even_if_off=True, seconds=15)
def _welcome(context: Context) -> Welcome:
    is_read_only = False
    try:
        with context.write_everywhere():
            pass
    except ProjectOff:
        is_read_only = True
    has_models = context.searcher.models.enabled
    return Welcome(context.person, context.workspace, is_read_only, __version__, has_models)


def connect(server: Server) -> None:
    """What is off in this machine's own store stays off."""
    home, address = server.config.home, server.address
    key = key_for(server.config, address)
    adopt_modes(server.config, read_modes(server.config))
    # They may be another person's.
    drop_copies(home)
    replace(key_file(home), json.dumps({address.url: key}))


def disconnect(context: Context, server: Server) -> None:
    """What has been turned off meanwhile is off in this machine's own store too."""
    config = context.config._replace(values={**context.config.values, "server_url": "off"})
    own = open_context(config, context.folder, context.clock)
    if modes_file(config.home).exists():
        with closing(own.store), own.write_everywhere() as work:
            _hand_back(work, read_modes(context.config))
        modes_file(config.home).unlink()
    drop_copies(config.home)
    key_file(config.home).unlink(missing_ok=True)


def _hand_back(work: Work, modes: Modes) -> None:
    known = list(work.tx.state.latest(PAST_MODES).values())
    for past in (past for past in modes.past if past not in known):
        work.tx.state.put(PAST_MODES, new_id(), past)
    for folder, mode in modes.folders.items():
        work.tx.projects.set_folder_mode(folder, mode)
    apply_to_projects_below(work, list(modes.folders), None)
    for project in filter(modes.is_off, work.tx.projects.all()):
        work.tx.projects.save(project._replace(mode="off"))


def examine(context: Context, server: Server) -> Iterator[Finding]:
    try:
        yield Finding("Server", "ok", greet(context, server))
    except CarryoverError as error:
        yield Finding("Server", "failure", str(error), "`setup --server off` uses a local store.")
        return
    file = context.config.file
    is_open = os.name != "nt" and file.exists() and file.stat().st_mode & 0o044
    if is_open and load_config(context.config.home, {}).text("server_key"):
        remedy = f"`carryover setup --server {server.address.url}` moves it."
        yield Finding("Server", "warning", f"Others can read your key in {file}.", remedy)
    for is_well, line in describe_runs(context):
        yield Finding("Distilling", "ok" if is_well else "warning", line)
    if waiting := len(newest_first(server.folder("outbox"))):
        message = f"{counted(waiting, 'part')} of conversations still to be sent."
        yield Finding("Server", "warning", message, "They go when the next session starts.")

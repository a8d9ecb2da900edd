"""Whether each client is connected, and whether its hooks really run."""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from carryover.clients.client import Client
from carryover.clients.connector import Connector
from carryover.clients.files import shown
from carryover.clients.receipts import Receipts
from carryover.model.errors import InvalidInput
from carryover.model.findings import Finding
from carryover.system.hook_health import Run, read_health

# A client may go on writing its transcript through one long turn, in which no hook is due.
_LONGEST_TURN = timedelta(hours=12)


def examine_client(client: Client, home: Path, connector: Connector) -> list[Finding]:
    try:
        programs = _programs(client)
        if not programs:
            idle = Finding(client.title, "warning", "not connected", _run_setup(client))
            return [idle] if client.is_installed else []
        return [_connection(client, programs, connector), *_hooks(client, home)]
    except InvalidInput as error:
        return [Finding(client.title, "failure", str(error))]


def _programs(client: Client) -> set[str]:
    programs = {program for target in client.targets() for program in target.programs()}
    return programs | {"carryover"} if client.plugin_removal() else programs


def _connection(client: Client, programs: set[str], connector: Connector) -> Finding:
    plugin = client.plugin_removal()
    if missing := sorted(program for program in programs if not shutil.which(program)):
        remedy = "Put `carryover` on your PATH." if plugin else _run_setup(client)
        return Finding(client.title, "failure", f"runs {missing[0]}, which isn't there", remedy)
    if changes := connector.plan(client):
        files = " and ".join(shown(change.target.path) for change in changes)
        message = "connected twice" if plugin else "not connected as this installation would do it"
        return Finding(client.title, "warning", f"{message}: see {files}", _run_setup(client))
    how = "by the plugin" if plugin else "in its settings"
    return Finding(client.title, "ok", f"connected {how}")


def _hooks(client: Client, home: Path) -> Iterator[Finding]:
    settings = next((file for file in client.targets() if file.has_hooks), None)
    if settings is None:
        return
    subject = f"{client.title} hooks"
    health = read_health(home, client.name)
    # Whether a client passed on what it was sent, only its agent knows.
    for outcome, done in (("injected", "sent context"), ("captured", "captured")):
        if run := health.get(outcome):
            yield Finding(subject, "ok", f"last {done} {_when(run)}: {run.detail}")
    last = health.get("ran")
    if run := health.get("failed"):
        failing = last is None or run.at >= last.at
        message = f"last failed {_when(run)}: {run.detail}"
        yield Finding(subject, "failure" if failing else "ok", message)
    receipt = Receipts(home).get(settings.path)
    yield _firing(subject, client, last, receipt.changed_at if receipt else None)


def _firing(subject: str, client: Client, last: Run | None, connected: datetime | None) -> Finding:
    ran = f"last ran {_when(last)}" if last else "have never run"
    current = last is not None and (connected is None or last.at >= connected)
    if switch := client.hooks_switched_off_in():
        remedy = f"Turn hooks on in {shown(switch)}."
        return Finding(subject, "failure", f"{ran}, and all hooks are switched off", remedy)
    trusted = client.trusted_hooks()
    if not current and not all(trusted):
        return Finding(subject, "failure", f"{ran}, and aren't trusted", client.next_step)
    if any(trusted) and not all(trusted):
        return Finding(subject, "warning", f"{ran}, but some aren't trusted", client.next_step)
    due = last.at + _LONGEST_TURN if last and current else connected
    if due and _used_since(client, due):
        message = f"{ran}, though {client.title} has been used since"
        return Finding(subject, "failure", message, client.next_step)
    if last is None:
        return Finding(subject, "warning", "haven't run yet", "Start a session, and look again.")
    return Finding(subject, "ok", ran)


def _used_since(client: Client, moment: datetime) -> bool:
    for path in client.folder.glob(client.sessions) if client.sessions else ():
        with suppress(OSError):
            if datetime.fromtimestamp(path.stat().st_mtime, UTC) > moment:
                return True
    return False


def _when(run: Run) -> str:
    event = run.event or "no event"
    return f"{run.at.astimezone():%Y-%m-%d %H:%M} ({event}, {run.milliseconds:,} ms)"


def _run_setup(client: Client) -> str:
    return f"Run `carryover setup --client {client.name}`."

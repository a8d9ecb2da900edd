"""Which real commands guards stop, and what a tool call costs when nothing bears on it."""

import compileall
import json
import math
import statistics
import subprocess
import sys
import sysconfig
import time
from collections.abc import Iterator
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from benchmarks.conversations.part import share
from benchmarks.conversations.sessions import blocks, repositories
from benchmarks.corpora import DATA
from benchmarks.ours import environment, import_rows, store_home
from benchmarks.places import ROOT
from carryover import Memory
from carryover.hooks.events import Event
from carryover.hooks.hook import Hook
from carryover.hooks.steps import take_steps
from carryover.system.config import load_config
from carryover.system.cues import is_quiet

_HOOK = (Path(sysconfig.get_path("scripts")) / "carryover", "hook")
_BARE = (sys.executable, "-c", "import json, sqlite3, socket")
_GUARDS = 1_000
_ROUNDS = 60


@click.group(help=__doc__)
def main() -> None:
    # An installed package has its bytecode, which a checkout may lack.
    compileall.compile_dir(ROOT / "src", quiet=1)


@main.command(help="Gives each shell command of the labelled sessions in FOLDER to the hook.")
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def commands(folder: Path) -> None:
    rules = json.loads((DATA / "guards.json").read_bytes())["rules"]
    broken = {call for rule in rules for call in rule["broken_by"]}
    lines = dict(_shell_calls(folder))
    with TemporaryDirectory() as scratch:
        _learn(Path(scratch), [(rule["rule"], {"commands": rule["commands"]}) for rule in rules])
        stopped = {
            call
            for call, line in lines.items()
            if _is_denied(Path(scratch), _call("Bash", command=line, session=call))
        }
    for call in sorted(stopped ^ broken):
        click.echo(f"{'Missed' if call in broken else 'Stopped'}: {lines[call]!r}")
    click.echo(f"Violations caught: {share(len(stopped & broken), len(broken))}")
    click.echo(f"Others stopped: {share(len(stopped - broken), len(lines) - len(broken))}")


@main.command(help="Times calls that match nothing, in turns with a bare interpreter.")
@click.option("--entries", default=100_000, show_default=True)
def speed(entries: int) -> None:
    calls = {
        "A command": _call("Bash", command="cd web && npm run build 2>&1 | tail -20"),
        "An edit": _call("Edit", file_path="src/cart/total.py"),
    }
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        subprocess.run(["git", "init", "--quiet", folder], check=True)
        import_rows(folder, map(_row, range(entries)), "off")
        guards = (
            {"commands": [f"npm run job{n}"], "paths": [f"src/part{n}/**"]} for n in range(_GUARDS)
        )
        _learn(folder, [(f"Leave job {n} alone.", guard) for n, guard in enumerate(guards)])
        if "deny" not in _run(_HOOK, folder, _call("Bash", command="npm run job7")):
            raise SystemExit("The guards don't fire.")
        for name, call in calls.items():
            rounds = [
                [*_timed(_HOOK, folder, call), *_timed(_BARE, folder, call)] for _ in range(_ROUNDS)
            ]
            wall, cpu, bare_wall, bare_cpu = map(statistics.median, zip(*rounds, strict=True))
            click.echo(
                f"{name}: {wall:.0f} ms, {wall / bare_wall:.2f} times the bare interpreter "
                f"({cpu / bare_cpu:.2f} in processor time)"
            )


def _shell_calls(folder: Path) -> Iterator[tuple[str, str]]:
    for session in (one for repository in repositories(folder) for one in repository.sessions):
        for call in (one for record in session.records for one in blocks(record, "tool_use")):
            if call["name"] == "Bash":
                yield call["id"], call["input"].get("command", "")


def _row(number: int) -> dict[str, Any]:
    """One in twenty is about files, and as many name a command."""
    return [
        {"content": f"Module {number} keeps its own cache.", "paths": [f"lib/m{number}/**"]},
        {"content": f"`make target{number}` needs the VPN.", "kind": "error"},
        {"content": f"Service {number} listens on port {number % 60_000}."},
    ][min(number % 20, 2)]


def _learn(folder: Path, rules: list[tuple[str, Any]]) -> None:
    with Memory(store_home(folder), folder=folder, models="off", database_url="") as memory:
        for rule, guard in rules:
            memory.learn(rule, kind="constraint", guard=guard, dedup=False)


def _call(tool: str, session: str = "one", **given: str) -> dict[str, Any]:
    event = {"hook_event_name": "PreToolUse", "session_id": session}
    return event | {"tool_name": tool, "tool_input": given}


def _is_denied(folder: Path, call: dict[str, Any]) -> bool:
    """The index and then the hook, in this process, where a busy machine misses no deadline."""
    home, payload = store_home(folder), call | {"cwd": str(folder)}
    event, outcomes = Event("claude", "PreToolUse", payload), {}
    if is_quiet(str(home), str(folder), event.action.text):
        return False
    with redirect_stdout(StringIO()) as output:
        take_steps(Hook(load_config(home, {}), event, math.inf, outcomes))
    if "failed" in outcomes:
        raise SystemExit(f"The hook failed: {outcomes['failed']}")
    return '"deny"' in output.getvalue()


def _run(command: Any, folder: Path, call: dict[str, Any]) -> str:
    payload, variables = json.dumps(call | {"cwd": str(folder)}), environment(folder, "off")
    return subprocess.check_output(command, input=payload, env=variables, text=True)


def _timed(command: Any, folder: Path, call: dict[str, Any]) -> tuple[float, float]:
    """Milliseconds by the clock, and seconds of the processor."""
    import resource

    started, used = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    _run(command, folder, call)
    spent = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - used
    return 1000 * (time.perf_counter() - started), spent


if __name__ == "__main__":
    main()

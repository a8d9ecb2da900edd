"""`carryover tmem`."""

import json

import click

from carryover.arguments.recall import RecallArguments
from carryover.arguments.types import moment
from carryover.cli.stdin import standard_input
from carryover.cli.terminal import can_ask, say
from carryover.compat.tmem import read, write
from carryover.compat.tmem import search as find
from carryover.compat.tmem.shapes import counts
from carryover.memory import Memory
from carryover.model.replies import Reply
from carryover.text.quoting import printable

_MOST = 5_000

_words = click.argument("words", nargs=-1, required=True)
_since = click.option("--since", metavar="TIME", help="The atoms updated after this time.")
_everywhere = click.option("--all", "everywhere", is_flag=True, help="In every project.")
_dry_run = click.option("--dry-run", is_flag=True, help="Show the plan, and change nothing.")
_scope = click.option(
    "--scope",
    type=click.Choice(list(read.CHARTERS)),
    default="global",
    help="global (the default) is the persona; project is this project's doctrine.",
)
# A query may hold a word that starts with a dash.
_FREE_TEXT = {"ignore_unknown_options": True}


@click.group("tmem")
def command() -> None:
    """Run tmem's consolidation commands on Carryover's store."""


@command.command("consolidate-context")
@click.option("--limit", type=click.IntRange(1, _MOST), default=500, help="Atoms. Default 500.")
@click.option("--last", type=click.IntRange(0, _MOST), default=30, help="Changes. Default 30.")
@_since
def consolidate_context(limit: int, last: int, since: str | None) -> None:
    """Start a run: print all that it needs as JSON, and lock the project."""
    memory = _memory()
    _print(read.consolidate_context(memory, limit, last, moment("--since", since, memory.now())))


@command.command("atoms")
@click.argument("scope", type=click.Choice(["global", "project", "all"]), default="all")
@_since
@click.option("--since-last", is_flag=True, help="The atoms that no run has read.")
def atoms(scope: str, since: str | None, since_last: bool) -> None:
    """Print atoms as JSON."""
    if since and since_last:
        raise click.UsageError("Give --since or --since-last, not both.")
    memory = _memory()
    _print(read.atoms(memory, scope, moment("--since", since, memory.now()), since_last))


@command.command("search", context_settings=_FREE_TEXT)
@_words
@_everywhere
@click.option("--project", help="In this project: its id, name, path or tmem slug.")
def search(words: tuple[str, ...], everywhere: bool, project: str | None) -> None:
    """List the atoms that match some words."""
    _print(find.search(_memory(), _query(words), everywhere, project))


@command.command("recall", context_settings=_FREE_TEXT)
@_words
def recall(words: tuple[str, ...]) -> None:
    """Show the rules, scenes, bullets and atoms that fit a prompt."""
    _print(find.recall(_memory(), _query(words)))


@command.command("dedup")
@click.option("--atoms", is_flag=True, expose_value=False, help="The default.")
@_everywhere
@_dry_run
@click.option("--apply", is_flag=True, help="Carry out the plan.")
def dedup(everywhere: bool, dry_run: bool, apply: bool) -> None:
    """Fold atoms with the same text into the newest. A dry run without --apply."""
    _print(write.dedup_atoms(_memory(), everywhere, apply and not dry_run))


@command.command("write-scenes")
def write_scenes() -> None:
    """Write a JSON array of {name, summary, heat, body} from standard input, all or none."""
    _print(write.write_scenes(_memory(), write.objects_in(_piped("a JSON array of scenes"))))


@command.command("write-scene")
@click.option("--name", required=True, help="A name in use overwrites that scene.")
@click.option("--summary", required=True, help="At most 80 characters.")
@click.option("--heat", type=int, default=1, help="From 1 (the default) to 5.")
def write_scene(name: str, summary: str, heat: int) -> None:
    """Write one scene, with its body from standard input."""
    scene = {"name": name, "summary": summary, "heat": heat, "body": _piped()}
    _print(write.write_scenes(_memory(), [scene]))


@command.command("write-persona")
@_scope
@click.option("--force", is_flag=True, help="Accept rules that are over their budgets.")
def write_persona(scope: str, force: bool) -> None:
    """Replace the persona or the doctrine with Markdown from standard input."""
    _print(write.write_persona(_memory(), scope, _piped("the Markdown"), force))


@command.command("write-l1")
@click.option("--session", help="The conversation that they come from.")
def write_l1(session: str | None) -> None:
    """Save a JSON array of {content, type, priority, scene_name} from standard input."""
    given = write.objects_in(_piped("a JSON array of atoms"))
    _print(write.write_atoms(_memory(), given, session))


@command.command("mark-done")
def mark_done() -> None:
    """End a run: credit the atoms that it was handed, and unlock the project."""
    _print(write.mark_done(_memory()))


@command.command("unlock")
def unlock() -> None:
    """End whichever run holds the project. Its atoms wait for the next."""
    _print("Lock released." if _memory().consolidation.manual.unlock() else "No lock was held.")


@command.command("scenes")
@click.argument("action", type=click.Choice(["list", "dedup"]), default="list")
@_dry_run
def scenes(action: str, dry_run: bool) -> None:
    """List the scenes, or merge those that are about the same thing."""
    if action == "dedup":
        return _print(write.dedup_scenes(_memory(), not dry_run))
    return _print(read.scene_list(_memory()))


@command.command("scene")
@click.argument("name", nargs=-1, required=True)
def scene(name: tuple[str, ...]) -> None:
    """Print one scene."""
    _print(read.scene_text(_memory(), " ".join(name)))


@command.command("persona")
@_scope
@click.option("--sections", is_flag=True, help="List its sections.")
@click.option("--section", metavar="NAME", help="Print this section.")
@click.argument("rest", nargs=-1, metavar="")
def persona(scope: str, sections: bool, section: str | None, rest: tuple[str, ...]) -> None:
    """Print the persona or the doctrine."""
    if rest and not section:
        raise click.UsageError("Name a section with --section.")
    _print(read.persona_text(_memory(), scope, section and " ".join([section, *rest]), sections))


@command.command("changelog")
@click.option("--last", type=click.IntRange(1, _MOST), default=20, help="Lines. Default 20.")
def changelog(last: int) -> None:
    """List the latest writes."""
    _print(read.changelog_text(_memory(), last))


@command.command("status")
@click.option("--json", "as_json", is_flag=True, help="Print the counts of atoms as JSON.")
def status(as_json: bool) -> None:
    """Count atoms, scenes and rules, and say whether a run holds the project."""
    _print(counts(_memory()) if as_json else read.status_text(_memory()))


def _memory() -> Memory:
    return click.get_current_context().with_resource(Memory())


def _query(words: tuple[str, ...]) -> str:
    return RecallArguments.read({"query": " ".join(words)}).query


def _piped(required: str | None = None) -> str:
    text = "" if can_ask() else standard_input()
    if required and not text:
        raise click.UsageError(f"Pipe {required} to standard input.")
    return text


def _print(output: Reply | str) -> None:
    # JSON's own escapes don't cover every character that a terminal obeys.
    if not isinstance(output, str):
        readable = json.dumps(output, indent=1, ensure_ascii=False)
        output = readable if printable(readable) == readable else json.dumps(output, indent=1)
    say(output)

"""Lets any model be the distilling agent, through a shell, and keeps the memories that it saved.

`prepare` replays each repository into a store of its own under STORES, and writes there the
instructions and the tool that a background run gets. The model then calls `call` until nothing is
left. Its accepted memories gather in STORES/answers.jsonl, for the `distil` part's `--answers`.
"""

import json
import shutil
import sys
from contextlib import closing
from pathlib import Path
from typing import Any

import click

from benchmarks.places import ROOT
from carryover import CarryoverError, Memory
from carryover.consolidation.runs import Run, all_runs, save_run
from carryover.consolidation.unattended import consolidate_unattended
from carryover.entries.context import Context, open_context
from carryover.model.ids import new_id
from carryover.system.config import RUN_SETTING, load_config

_STORES = click.argument("stores", type=click.Path(file_okay=False, path_type=Path))


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@_STORES
@click.option("--only", "-r", multiple=True, help="Only repositories with this in their name.")
def prepare(folder: Path, stores: Path, only: tuple[str, ...]) -> None:
    # Here, so that `call` starts quickly.
    from benchmarks.conversations.replay import replaying
    from benchmarks.conversations.sessions import repositories
    from carryover.arguments.consolidate import ConsolidateArguments
    from carryover.arguments.schema import description_of, schema_of
    from carryover.text.instructions import background_instructions

    stores.mkdir(parents=True, exist_ok=True)
    tool = {"name": "consolidate", "description": description_of(ConsolidateArguments)}
    (stores / "tool.json").write_text(json.dumps(tool | {"input": schema_of(ConsolidateArguments)}))
    (stores / "instructions.md").write_text(background_instructions(for_conversations=True))
    for repository in repositories(folder, only):
        with replaying(repository, with_server=False) as replay:
            for session in repository.sessions:
                replay.play(session, [])
            shutil.copytree(replay.home, stores / repository.name)
        click.echo(f"{repository.name}: {len(repository.prompts)} prompts")


@main.command()
@_STORES
@click.argument("repository")
def call(stores: Path, repository: str) -> None:
    """One call of the tool. Its arguments are read from standard input, as JSON."""
    [home] = (path for path in stores.glob(f"*__{repository}") if path.is_dir())
    settings: dict[str, Any] = {"model_cache": str(ROOT / ".tools" / "models")}
    context = open_context(load_config(home, **settings), None)
    with closing(context.store):
        try:
            arguments = json.load(sys.stdin)
            settings[RUN_SETTING] = _run(context, arguments.get("action")).id
            context = context._replace(config=load_config(home, **settings))
            reply = consolidate_unattended(context, arguments)
        except (CarryoverError, ValueError) as error:
            with (stores / "refused.txt").open("a", encoding="utf-8") as file:
                print(repository, error, file=file)
            raise click.ClickException(str(error)) from None
    if arguments["action"] == "commit":
        _keep(home, arguments.get("memories") or [], reply)
    click.echo(json.dumps(reply, ensure_ascii=False))


def _run(context: Context, action: str | None) -> Run:
    """Each `begin` starts a run, as each start of an agent would."""
    with context.write_everywhere() as work:
        runs = all_runs(work)
        if runs and action != "begin":
            return runs[0]
        [project] = work.tx.projects.all()
        run = Run(new_id(), project.id, "claude", work.now.isoformat(), clients=["claude"])
        save_run(work, run)
        return run


def _keep(home: Path, memories: list[dict[str, Any]], reply: dict[str, Any]) -> None:
    """Ids mean nothing in another replay, so messages are named by time and entries by text."""
    refused = "".join(reply.get("refused", ()))
    accepted = (one for index, one in enumerate(memories) if f"memories[{index}]" not in refused)
    path = home.parent / "answers.jsonl"
    with Memory(home, models="off") as memory, path.open("a", encoding="utf-8") as file:
        for one in accepted:
            ids = one | {"confirms": [one["confirms"]] if one.get("confirms") else []}
            named = {
                name: [memory.records.entry(each).entry for each in _listed(ids.get(name))]
                for name in ("from", "supersedes", "confirms")
            }
            row = one | {name: [entry.content for entry in named[name]] for name in named}
            row["from"] = [[turn.by, turn.at and turn.at.isoformat()] for turn in named["from"]]
            print(json.dumps({"repo": home.name, **row}, ensure_ascii=False), file=file, flush=True)


def _listed(value: list[str] | str | None) -> list[str]:
    return [value] if isinstance(value, str) else value or []


if __name__ == "__main__":
    main()

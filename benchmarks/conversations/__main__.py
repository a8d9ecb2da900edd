"""Replays the labelled sessions in FOLDER through the hooks, and measures the parts named."""

import pkgutil
from importlib import import_module
from pathlib import Path

import click

from benchmarks import conversations
from benchmarks.conversations.distil import Distil
from benchmarks.conversations.injection import Injection
from benchmarks.conversations.part import Part
from benchmarks.conversations.replay import replay_all
from benchmarks.conversations.sessions import repositories


def _parts() -> dict[str, type[Part]]:
    names = (m.name for m in pkgutil.iter_modules(conversations.__path__) if m.name != "__main__")
    modules = {name: import_module(f"{conversations.__name__}.{name}") for name in names}
    return {name: module.PART for name, module in modules.items() if hasattr(module, "PART")}


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("names", nargs=-1, type=click.Choice(list(_parts())))
@click.option("--only", "-r", multiple=True, help="Only repositories with this in their name.")
@click.option("--cases", is_flag=True, help="List what each figure was counted from.")
@click.option(
    "--answers",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A model's memories, to commit after each session.",
)
def main(
    folder: Path, names: tuple[str, ...], only: tuple[str, ...], cases: bool, answers: Path | None
) -> None:
    parts = {name: part() for name, part in _parts().items() if name in names or not names}
    if answers:
        parts["distil"] = Distil(answers)
        if "injection" in parts:
            parts["injection"] = Injection(answers)
    chosen = list(repositories(folder, only))
    if not chosen:
        raise click.UsageError(f"{folder} has no such repository.")
    for repository in chosen:
        click.echo(f"{repository.name} ...", err=True)
        replay_all(repository, list(parts.values()))
    for name, part in parts.items():
        click.echo(f"\n## {name}\n")
        for case in part.cases() if cases else ():
            click.echo(case)
        for title, figure in part.figures().items():
            click.echo(f"{title}: {figure}")


if __name__ == "__main__":
    main()

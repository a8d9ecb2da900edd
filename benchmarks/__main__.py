"""Measures the parts named, or all of them, and rewrites the tables of docs/benchmarks.md."""

import compileall
import time
import traceback
from pathlib import Path

import click
import psutil

from benchmarks import report
from benchmarks.part import Inputs
from benchmarks.parts import PARTS
from benchmarks.places import CACHE, ROOT
from carryover.search.models import Models
from carryover.system.config import load_config

_BUSY_PERCENT = 50


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(PARTS)))
@click.option(
    "--locomo",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    envvar="LOCOMO",
    help="A LoCoMo file. Without one, only the coding set is used.",
)
@click.option("--page-only", is_flag=True, help="Measure nothing, and use the kept results.")
def main(names: tuple[str, ...], locomo: Path | None, page_only: bool) -> None:
    failed = []
    if not page_only:
        # As installing does. Otherwise every start might be timed with the compiler in it.
        compileall.compile_dir(ROOT / "src", quiet=1)
        Models(load_config(CACHE, models="default")).fetch(progress=True)
        given = Inputs(locomo)
        failed = [name for name in names or PARTS if not _run(name, given)]
    report.write()
    click.echo(f"Wrote {report.PAGE}")
    if failed:
        raise click.ClickException(f"These failed, and keep their old results: {', '.join(failed)}")


def _run(name: str, given: Inputs) -> bool:
    """One part's failure doesn't cost the others their turn."""
    click.echo(f"{name} ...")
    busy = psutil.cpu_percent(interval=1) > _BUSY_PERCENT
    started = time.monotonic()
    try:
        figures = PARTS[name].measure(given)
    except (Exception, SystemExit):
        traceback.print_exc()
        return False
    seconds = time.monotonic() - started
    report.save(name, figures, seconds, with_locomo=bool(given.locomo), busy=busy)
    click.echo(f"{name}: {seconds:.0f} s")
    return True


if __name__ == "__main__":
    main()

"""`carryover maintain`."""

import click

from carryover.cli.rendering import json_option, show
from carryover.cli.terminal import say
from carryover.memory import Memory
from carryover.model.replies import Reply
from carryover.text.quoting import counted


@click.command("maintain")
@click.option("--dry-run", is_flag=True, help="Report, and change nothing.")
@click.option("--limit", type=click.IntRange(0), default=50, help="Rows in each list. Default 50.")
@json_option
def command(dry_run: bool, limit: int, as_json: bool) -> None:
    """List stale and conflicting entries and stored credentials, and prune dead links."""
    with Memory() as memory:
        report = memory.admin.maintain(dry_run=dry_run, limit=limit)
    if as_json:
        show(report, as_json)
    else:
        _say_findings(report)
        _say_tidying(report, dry_run)


def _say_findings(report: Reply) -> None:
    for row in _listed(report, "stale", "May be stale", "Nothing looks stale."):
        _entry(row, row.get("project"))
        say(row["next_step"], "warning", 4)
    for pair in _listed(report, "conflicts", "Pairs that disagree", "No entries disagree."):
        for row, label in zip(pair["entries"], ("  -", ""), strict=True):
            _entry(row, pair.get("project"), label)
    for row in _listed(report, "credentials", "Holding a credential", "No credential is stored."):
        [(name, place)] = (item for item in row.items() if item[0] != "kinds")
        ids = " to ".join(place) if name == "link" else place
        say(f"{name.removesuffix('_id')} {ids}: {', '.join(row['kinds'])}", indent=4, label="  -")
    if hint := report.get("hint"):
        say(hint, "warning")


def _listed(report: Reply, name: str, heading: str, if_none: str) -> list[Reply]:
    """Says how many there are, and gives those to show."""
    total, shown = report[f"{name}_total"], report.get(name, [])
    if total:
        more = f", of which --limit shows {len(shown):,}" if total > len(shown) else ""
        say(f"{heading}: {total:,}{more}", "strong")
    else:
        say(if_none)
    return list(shown)


def _entry(row: Reply, project: str | None, label: str = "  -") -> None:
    where = f" in {project}" if project else ""
    say(f"{row['content']} [{row['entry_id']}]{where}", indent=4, label=label)


def _say_tidying(report: Reply, dry_run: bool) -> None:
    if dead := report["dead_links"]:
        say(f"{'Would prune' if dry_run else 'Pruned'} {counted(dead, 'dead link')}.")
    if merged := report["merged_entries"]:
        entries = counted(merged, "entry", "entries")
        say(f"{'Would settle' if dry_run else 'Settled'} {entries} whose branch has been merged.")
    for place in report.get("not_cleared", []):
        say(f"What was forgotten may still be in {place}.", "warning")
    if dry_run:
        say("Nothing was changed.")

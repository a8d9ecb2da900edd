"""`carryover doctor`."""

import sys
from collections.abc import Iterator

import click

from carryover.cli.rendering import json_option, show
from carryover.cli.terminal import Tone, toned
from carryover.clients.catalog import all_clients
from carryover.clients.connector import Connector
from carryover.clients.health import examine_client
from carryover.clients.launcher import find_launcher
from carryover.memory import Memory
from carryover.model.findings import Finding
from carryover.text.quoting import printable

_TONES: dict[str, Tone] = {"ok": "good", "warning": "warning", "failure": "bad"}


@click.command("doctor")
@click.option(
    "--fix",
    is_flag=True,
    help="Fetch missing models, repair a damaged store, and retry failed distilling.",
)
@json_option
def command(fix: bool, as_json: bool) -> int:
    """Check the store, the models and the clients. Exits 1 if something is broken."""
    with Memory() as memory:
        repairs = memory.admin.repair(_count if sys.stderr.isatty() else None) if fix else []
        findings = memory.admin.examine()
    home = memory.config.home
    connector = Connector(home, find_launcher(home), memory.now)
    for client in all_clients():
        findings += examine_client(client, home, connector)

    sound = all(finding.level != "failure" for finding in findings)
    if as_json:
        rows = [finding._asdict() for finding in findings]
        show({"ok": sound, "repairs": repairs, "findings": rows}, as_json=True)
    else:
        click.echo("\n".join([*repairs, *_table(findings)]))
    return 0 if sound else 1


def _table(findings: list[Finding]) -> Iterator[str]:
    width = max(len(finding.subject) for finding in findings)
    for subject, level, message, remedy in findings:
        mark = toned(f"{level:7}", _TONES[level])
        yield f"{mark}  {subject:{width}}  {printable(message)}"
        if remedy:
            yield f"{'':7}  {'':{width}}  {printable(remedy)}"


def _count(done: int, total: int) -> None:
    click.echo(f"\rEmbedding {done:,} of {total:,}", err=True, nl=done >= total)

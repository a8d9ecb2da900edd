"""The `carryover` command's group, and the one place where errors become exit codes."""

import io
import os
import pkgutil
import sys
from importlib import import_module

import click

from carryover import __version__
from carryover.cli import commands
from carryover.domain.errors import CarryoverError, InvalidArgument
from carryover.domain.quoting import printable


class _LazyGroup(click.Group):
    """The verbs, and a command for each module of `commands`, imported only to run it."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        from carryover.operations.verbs import VERBS

        return [*VERBS, *_modules()]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if module := _modules().get(cmd_name):
            command: click.Command = import_module(module).command
            return command

        from carryover.cli.verbs import verb_command

        return verb_command(cmd_name)


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="carryover")
def group() -> None:
    """The memory that your AI agents share."""


def run(arguments: list[str]) -> int:
    _speak_utf8()
    try:
        result = group.main(arguments, prog_name="carryover", standalone_mode=False)
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except click.Abort:
        return _fail("Stopped.")
    except CarryoverError as error:
        return _fail(str(error), 2 if isinstance(error, InvalidArgument) else 1)
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}." if error.filename else f"{error}.")
    except Exception as error:
        if os.environ.get("CARRYOVER_DEBUG"):
            raise
        return _fail(f"Unexpected {error!r}. Run again with CARRYOVER_DEBUG=1 for the details.")
    return result if isinstance(result, int) else 0


def _modules() -> dict[str, str]:
    """A trailing underscore lets a module stand for a keyword, as `import_` does."""
    names = (module.name for module in pkgutil.iter_modules(commands.__path__))
    return {name.rstrip("_"): f"{commands.__name__}.{name}" for name in names}


def _speak_utf8() -> None:
    """Stored text is in any script, which a pipe's default encoding may not be."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")


def _fail(message: str, code: int = 1) -> int:
    click.echo(f"Error: {printable(message)}", err=True)
    return code

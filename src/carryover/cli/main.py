"""The `carryover` command's group, and the one place where errors become exit codes."""

import io
import os
import pkgutil
import sys
from difflib import get_close_matches
from importlib import import_module

import click

from carryover import __version__
from carryover.cli import commands
from carryover.cli.guide import SECTIONS, epilog
from carryover.cli.terminal import complain
from carryover.model.errors import CarryoverError, InvalidArgument

# A user who has only these has no server to make the daily backup.
_LOOKING = {"-h", "--help", "--dry-run"}
_WRITERS = ("learn", "revise", "link", "checkpoint", "consolidate", "import", "tmem")


class _LazyGroup(click.Group):
    """The verbs, and a command for each module of `commands`, imported only to run it."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        from carryover.arguments.verbs import VERBS

        return [*VERBS, *_modules()]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if module := _modules().get(cmd_name):
            command: click.Command | None = import_module(module).command
        else:
            from carryover.cli.verbs import verb_command

            command = verb_command(cmd_name)
        if command:
            command.epilog = epilog(cmd_name)
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if not ctx.resilient_parsing and args[0] not in _modules():
            names = self.list_commands(ctx)
            if args[0] not in names and (nearest := get_close_matches(args[0], names, n=1)):
                ctx.fail(f"No such command {args[0]!r}. Did you mean {nearest[0]}?")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, names in SECTIONS.items():
            rows = [
                (name.ljust(11), command.get_short_help_str(200))
                for name in names
                if (command := self.get_command(ctx, name))
            ]
            with formatter.section(heading):
                formatter.write_dl(rows)


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="carryover")
def group() -> None:
    """The memory that your AI agents share.

    Start with `carryover setup`. For a command's options and examples, add --help.
    """


def run(arguments: list[str]) -> int:
    _speak_utf8()
    try:
        if arguments[:1] == ["setup"] and not {*_LOOKING, "--remove"}.intersection(arguments):
            from carryover.clients.installing import install_and_run
            from carryover.clients.launcher import is_in_cache

            if is_in_cache():
                return install_and_run(arguments)
        result = group.main(arguments, prog_name="carryover", standalone_mode=False)
        if arguments[0] in _WRITERS and not _LOOKING.intersection(arguments):
            _back_up()
    except click.ClickException as error:
        error.show()
        if isinstance(error, click.NoSuchOption) and any(map(_is_dashed_text, arguments)):
            complain("Put text that begins with a dash last, after `--`.")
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


def _back_up() -> None:
    from carryover.memory import Memory

    with Memory() as memory:
        memory.admin.back_up_daily(wait=False)


def _modules() -> dict[str, str]:
    """A trailing underscore lets a module stand for a keyword, as `import_` does."""
    names = (module.name for module in pkgutil.iter_modules(commands.__path__))
    return {name.rstrip("_"): f"{commands.__name__}.{name}" for name in names}


def _is_dashed_text(argument: str) -> bool:
    return argument.startswith("-") and " " in argument.partition("=")[0]


def _speak_utf8() -> None:
    """Stored text is in any script, which a pipe's default encoding may not be."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")


def _fail(message: str, code: int = 1) -> int:
    complain(message)
    return code

import io
import sys

import pytest

from carryover.cli.main import run as run_command
from carryover.entries.context import system_clock


@pytest.fixture
def run(memory):
    """Does a whole run, and gives the reply of its commit."""

    def whole_run(on=memory, **batch):
        return on.consolidate("commit", lease=on.consolidate("begin")["lease"], **batch)

    return whole_run


@pytest.fixture
def peek(memory):
    """What a run would be handed now."""

    def begin_and_abort(on=memory):
        reply = on.consolidate("begin")
        on.consolidate("abort", lease=reply["lease"])
        return reply

    return begin_and_abort


@pytest.fixture
def memory(open_memory):
    """On the real clock, which the commands in these tests use."""
    return open_memory(clock=system_clock)


@pytest.fixture
def tmem(monkeypatch, capsys):
    """Runs `carryover tmem` in this process, and gives what it printed. `code` is its exit code."""

    def command(*arguments, stdin="", code=0):
        raw = stdin if isinstance(stdin, bytes) else stdin.encode()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(raw)))
        ended = run_command(["tmem", *arguments])
        printed = capsys.readouterr()
        assert ended == code, printed.err
        assert "Unexpected" not in printed.err
        return printed.err if code else printed.out

    return command

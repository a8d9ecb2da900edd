"""Each limit, passed through each door: the refusal must name it, and cost little."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from carryover import CarryoverError, Memory
from tests.faults.costs import cost_to
from tests.faults.ledger import require
from tests.support.http_server import HttpServer
from tests.support.server import ServerProcess

_MOST_SECONDS, _MOST_MEGABYTES = 2, 400


def _text(length):
    return f'"{"x" * length}"'


def _many(item, count):
    return f"[{','.join([item] * count)}]"


def _nested(depth):
    return '{"content": "x", "metadata": ' + '{"a":' * depth + "1" + "}" * (depth + 1)


def excesses():
    """The tool, its arguments as JSON, and what the refusal must say. Just over, then far over."""
    for length in (100_001, 8_000_000):
        yield "learn", f'{{"content": {_text(length)}}}', "100,000"
        yield "checkpoint", f'{{"summary": {_text(length)}}}', "100,000"
    for length in (10_001, 8_000_000):
        yield "recall", f'{{"query": {_text(length)}}}', "10,000"
    for count in (9, 2_000_000):
        yield "recall", f'{{"query": "x", "queries": {_many(_text(1), count)}}}', "limit of"
    yield "recall", '{"query": "x", "limit": 51}', "50"
    for item, count in (('{"content": "x"}', 51), ('{"content": "x"}', 400_000), ("[]", 2_500_000)):
        yield "checkpoint", f'{{"summary": "x", "memories": {_many(item, count)}}}', "limit of"
    yield "learn", f'{{"content": "x", "metadata": {{"a": {_many("0", 4_000_000)}}}}}', "limit of"
    for depth in (33, 500, 1_000_000):
        yield "learn", _nested(depth), "32"
    yield "learn", f'{{"content": {_text(8 * 2**20)}}}', "8 MB"


def measure():
    problems = []
    with TemporaryDirectory() as folder:
        os.environ["CARRYOVER_HOME"] = folder
        for door in (_library, _stdio, _http, _import, _hook):
            results = list(door(Path(folder)))
            for (tool, arguments, limit), answer, cost in results:
                is_cheap = cost.seconds <= _MOST_SECONDS and cost.megabytes <= _MOST_MEGABYTES
                if not is_cheap or (answer is not None and limit not in answer):
                    case = f"{tool} {arguments[:50]} ({len(arguments):,} bytes)"
                    problems.append(f"\n{door.__name__[1:]}, {case}: {cost}: {answer!s:.200}")
            costs = [cost for _, _, cost in results]
            print(
                f"limits through {door.__name__[1:]}: {len(results)} cases, at most "
                f"{max(c.seconds for c in costs):.2f} s, {max(c.megabytes for c in costs):.0f} MB",
                flush=True,
            )
        with Memory(folder) as memory:
            require(not memory.inspect("status")["entries"], "a refused call saved something")
    require(not problems, "".join(problems))


def _request(tool, arguments):
    call = f'{{"name": "{tool}", "arguments": {arguments}}}'
    return f'{{"jsonrpc": "2.0", "id": 7, "method": "tools/call", "params": {call}}}'.encode()


def _refusal(call, *arguments):
    try:
        return f"accepted: {call(*arguments)}"
    except CarryoverError as error:
        return str(error)


def _library(folder):
    with Memory(folder) as memory:
        for tool, text, limit in excesses():
            # The library has no requests, and Python can't read JSON of any depth.
            with suppress(RecursionError):
                arguments = json.loads(text)
                if limit != "8 MB":
                    with cost_to() as cost:
                        answer = _refusal(memory.call, tool, arguments)
                    yield (tool, text, limit), answer, cost


def _stdio(folder):
    with ServerProcess() as server:
        for case in excesses():
            with cost_to(server.process.pid) as cost:
                server.send(_request(*case[:2]))
                reply = server.receive()
            # A line has no limit of its own, and one too deep to parse names no request.
            answer = None if "Parse error" in str(reply) else str(reply)
            yield (*case[:2], case[2].replace("8 MB", "100,000")), answer, cost


def _http(folder):
    with Memory(folder) as memory:
        key = memory.keys.create("trial")
    with HttpServer() as server:
        headers = server.client(key).headers
        for case in excesses():
            with cost_to(server.process.pid) as cost:
                answer = str(server.send(_request(*case[:2]), headers).body)
            yield case, answer, cost


def _import(folder):
    path = folder / "lines.jsonl"
    with Memory(folder) as memory:
        for case in (case for case in excesses() if case[0] == "learn"):
            path.write_text(f'{{"content": "A sound line."}}\n{case[1]}\n')
            with cost_to() as cost:
                answer = _refusal(memory.import_file, path)
            yield case, answer, cost


def _hook(folder):
    """A hook refuses nothing aloud. It shortens or passes over its input, and exits with 0."""
    for prompt in (_text(8_000_000), _text(64_000_000), _nested(1_000_000), _many("[]", 10**7)):
        event = f'{{"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": {prompt}}}'
        command = [sys.executable, "-m", "carryover", "hook"]
        hook = subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, cwd=folder)
        with cost_to(hook.pid) as cost:
            _, errors = hook.communicate(event.encode())
        yield ("hook", prompt, "silence"), str(errors) if hook.returncode or errors else None, cost

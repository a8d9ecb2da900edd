"""A real server process, spoken to in raw JSON-RPC so that a test can send it anything."""

import itertools
import json
import subprocess
import sys
import tempfile


class ToolFailed(Exception):
    pass


class ServerProcess:
    def __init__(
        self,
        *arguments,
        command=(sys.executable, "-m", "carryover"),
        version="2025-11-25",
        **options,
    ):
        """With no `version` there is no handshake."""
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        self._ids = itertools.count(1)
        self.process = subprocess.Popen(
            [*command, "serve", *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            **options,
        )
        if version:
            self._shake_hands(version)

    def _shake_hands(self, version):
        hello = {
            "protocolVersion": version,
            "capabilities": {},
            "clientInfo": {"name": "tests", "version": "1"},
        }
        self.greeting = self.request("initialize", hello)["result"]
        self.send(json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"}).encode())

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.kill()
        self.process.wait()
        for stream in (self.process.stdin, self.process.stdout):
            stream.close()
        self._errors.close()

    @property
    def stderr(self):
        self._errors.seek(0)
        return self._errors.read().decode()

    def send(self, line):
        self.process.stdin.write(line + b"\n")
        self.process.stdin.flush()

    def receive(self):
        line = self.process.stdout.readline()
        assert line, f"The server ended: {self.stderr}"
        return json.loads(line)

    def request(self, method, params=None):
        message = {
            "jsonrpc": "2.0",
            "id": next(self._ids),
            "method": method,
            "params": params or {},
        }
        self.send(json.dumps(message).encode())
        return self.receive()

    def tools(self):
        return self.request("tools/list")["result"]["tools"]

    def result(self, tool, /, **arguments):
        return self.request("tools/call", {"name": tool, "arguments": arguments})["result"]

    def call(self, tool, /, **arguments):
        return reply_of(self.result(tool, **arguments))


def reply_of(result):
    """The structured reply, or else the text. Raises `ToolFailed` with an error's message."""
    if result.get("isError"):
        raise ToolFailed(result["content"][0]["text"])
    return result.get("structuredContent") or result["content"][0]["text"]

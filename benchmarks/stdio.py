"""A bare MCP client over stdio, so that every server is timed by the same thin caller."""

import json
import subprocess
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import psutil


class ServerFailed(Exception):
    pass


class Client:
    """Starts a server in `folder`, where its log goes too, and asks for its tools."""

    def __init__(self, command: Sequence[str], environment: Mapping[str, str], folder: Path):
        self._log = folder / "server.log"
        self._requests = 0
        started = time.perf_counter()
        with self._log.open("ab") as log:
            pipe = subprocess.PIPE
            self._process = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=log, env=environment, cwd=folder
            )
        self._request(
            "initialize",
            protocolVersion="2025-06-18",
            capabilities={},
            clientInfo={"name": "benchmark", "version": "1"},
        )
        self._send(method="notifications/initialized")
        self.tools = self._request("tools/list")["tools"]
        self.start_seconds = time.perf_counter() - started

    def call(self, tool: str, **arguments: Any) -> dict[str, Any]:
        result = self._request("tools/call", name=tool, arguments=arguments)
        if result.get("isError"):
            raise ServerFailed(f"{tool}: {text_of(result)}")
        return result

    def resident_mb(self) -> float:
        server = psutil.Process(self._process.pid)
        family = [server, *server.children(recursive=True)]
        return sum(process.memory_info().rss for process in family) / 2**20

    def close(self) -> None:
        try:
            self._process.communicate(timeout=10)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.communicate()

    def _send(self, **message: Any) -> None:
        self._process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self._process.stdin.flush()

    def _request(self, method: str, **parameters: Any) -> dict[str, Any]:
        self._requests += 1
        self._send(id=self._requests, method=method, params=parameters)
        for line in self._process.stdout:
            reply = json.loads(line)
            if reply.get("id") == self._requests:
                if "error" in reply:
                    raise ServerFailed(f"{method}: {reply['error']}")
                return reply["result"]
        log = self._log.read_text(encoding="utf-8", errors="replace")
        raise ServerFailed(f"The server ended during {method}:\n{log[-2000:]}")


def text_of(result: Mapping[str, Any]) -> str:
    return "".join(block.get("text", "") for block in result["content"])

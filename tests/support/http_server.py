"""A real `carryover serve --http`, and a plain HTTP client for it."""

import http.client
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from tests.support.server import reply_of


class Response(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: dict


class HttpServer:
    def __init__(self, *arguments, python=sys.executable, **options):
        self._folder = tempfile.TemporaryDirectory()
        self._log = Path(self._folder.name, "log")
        command = [python, "-m", "carryover", "serve", "--http", "--port", "0", *arguments]
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(command, stderr=log, **options)
        while "\n" not in self.log:
            assert self.process.poll() is None, self.log
            time.sleep(0.02)
        self.url = json.loads(self.log.splitlines()[0])["url"]
        self.port = urlsplit(self.url).port

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.kill()
        self.process.wait()
        self._folder.cleanup()

    @property
    def log(self):
        return self._log.read_text("utf-8")

    def send(self, body=None, headers=(), method="POST", path="/mcp"):
        usual = {
            "Content-Type": "application/json",
            "Accept": "application/json, text/event-stream",
        }
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        try:
            connection.request(method, path, body, usual | dict(headers))
            response = connection.getresponse()
            return Response(response.status, response.headers, json.loads(response.read() or "{}"))
        finally:
            connection.close()

    def client(self, key, **headers):
        return HttpClient(self, key, headers)


class HttpClient:
    def __init__(self, server, key, headers):
        self.server = server
        self.headers = {name.replace("_", "-"): value for name, value in headers.items()}
        self.headers["Authorization"] = f"Bearer {key}"

    def request(self, method, params=None):
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params or {}}
        return self.server.send(json.dumps(message), self.headers)

    def tools(self):
        return self.request("tools/list").body["result"]["tools"]

    def result(self, tool, /, **arguments):
        response = self.request("tools/call", {"name": tool, "arguments": arguments})
        if response.status != 200:
            raise ConnectionError(response.status, response.body)
        return response.body["result"]

    def call(self, tool, /, **arguments):
        return reply_of(self.result(tool, **arguments))

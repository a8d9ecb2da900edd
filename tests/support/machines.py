"""People's machines, each a home folder with a clone, and the wire between them and a server."""

import http.client
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from carryover import Memory
from tests.support.git import new_repository
from tests.support.hooks import run_hook
from tests.support.transcripts import ClaudeTranscript


class Machine:
    def __init__(self, folder):
        self.user = folder
        self.home = folder / ".carryover"
        self.project = new_repository(folder / "shop", "git@example.com:acme/shop.git")
        variables = {name: v for name, v in os.environ.items() if not name.startswith("CARRYOVER_")}
        self.variables = variables | dict.fromkeys(("HOME", "USERPROFILE"), str(folder))

    def run(self, *arguments, check=True, **settings):
        done = subprocess.run(
            [sys.executable, "-m", "carryover", *map(str, arguments)],
            input="",
            capture_output=True,
            encoding="utf-8",
            cwd=self.project,
            env=self._with(settings),
        )
        assert not check or done.returncode == 0, done.stderr
        return done

    def connect(self, url, key):
        """As `setup --server` does, without the time that it takes to look for clients."""
        with self.memory(server_url=url, server_key=key) as memory:
            memory.admin.connect()
        (self.home / "config.toml").write_text(f'server_url = "{url}"\n')
        return self

    def memory(self, **options):
        return Memory(self.home, **{"folder": self.project, "database_url": "", **options})

    def session(self, folder=None):
        return ClaudeTranscript(self.user, folder or self.project)

    def hook(self, talk, event, client="claude", settings=None, **fields):
        """The hook's reply, which is empty if it was silent."""
        payload = talk.payload(event, **fields).encode()
        output = run_hook(payload, "--client", client, env=self._with(settings or {}))
        reply = json.loads(output or "{}")
        return reply.get("hookSpecificOutput", reply)

    def told(self, talk, event, **fields):
        return self.hook(talk, event, **fields).get("additionalContext", "")

    def decision(self, talk, command):
        call = {"tool_name": "Bash", "tool_input": {"command": command}}
        return self.hook(talk, "PreToolUse", **call).get("permissionDecision")

    def turns(self):
        with self.memory() as memory:
            memory.export(file := self.user / "export.jsonl")
        _, *records = map(json.loads, file.read_text("utf-8").splitlines())
        versions = (record["version"] for record in records if "version" in record)
        entries = {version["entry"]["id"]: version["entry"] for version in versions}
        return sorted(entry["content"] for entry in entries.values() if entry.get("kind") == "turn")

    def _with(self, settings):
        return self.variables | {f"CARRYOVER_{k.upper()}": str(v) for k, v in settings.items()}


class Wire(ThreadingHTTPServer):
    """A proxy on loopback that records each request. A test may put a function in `fault`."""

    daemon_threads = True

    def __init__(self, port, tls=None):
        super().__init__(("127.0.0.1", 0), _Passing)
        self.onward, self.requests, self.fault = port, [], None
        self.closing = threading.Event()
        self.url = f"{'https://localhost' if tls else 'http://127.0.0.1'}:{self.server_port}"
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def __exit__(self, *exception):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A hook that has run out of patience has hung up."""

    @property
    def text(self):
        return "\n".join(self.requests)


class _Passing(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        self.body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.requests.append(self.body.decode())
        (self.server.fault or _Passing.pass_on)(self)

    def ask(self):
        onward = http.client.HTTPConnection("127.0.0.1", self.server.onward, timeout=60)
        try:
            onward.request("POST", self.path, self.body, dict(self.headers))
            response = onward.getresponse()
            return response.status, response.read()
        except OSError:
            return 502, b"Bad gateway"
        finally:
            onward.close()

    def pass_on(self):
        self.reply(*self.ask())

    def reply(self, status, body, **headers):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        """Not on the test's standard error."""


def hang(request):
    request.server.closing.wait(60)


def hang_up(request):
    request.close_connection = True

"""The official MCP inspector, as a client of a server under test."""

import json
import subprocess

from tests.support.programs import program, search_path


class Inspector:
    """Starts `command` as a stdio server for each request, with `variables` set for it."""

    def __init__(self, command, folder, variables):
        self._folder = folder
        self._config = folder / "inspector.json"
        server = {"command": str(command[0]), "args": list(map(str, command[1:]))}
        server |= {"env": {name: str(value) for name, value in variables.items()}}
        self._config.write_text(json.dumps({"mcpServers": {"tested": server}}))

    def list_tools(self):
        """The tools, once their schemas have passed the inspector's portability check."""
        return self._request("tools/list", "--strict")["tools"]

    def call(self, tool, /, **arguments):
        """The result of a call that must succeed."""
        options = ["--tool-name", tool, "--tool-args-json", json.dumps(arguments)]
        return self._request("tools/call", *options)

    def _request(self, method, *options):
        server = ["--config", str(self._config), "--server", "tested"]
        done = subprocess.run(
            [program("mcp-inspector"), "--cli", *server, "--method", method, *options],
            cwd=self._folder,
            env={"PATH": search_path(), "HOME": str(self._folder.parent)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return json.loads(done.stdout)

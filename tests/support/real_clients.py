"""The real clients, headless in a scratch home, with a mock model."""

import json
import subprocess

import tomlkit

from tests.support.programs import TOOLS, program, search_path


class RealClient:
    name = ""
    # The options with which it uses its tools, and Carryover's, without asking.
    unattended = ()

    def __init__(self, home, model, **variables):
        self.program = program(self.name)
        self.home = home
        self.model = model
        self.environment = {
            "HOME": str(home),
            "PATH": search_path(),
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            # The mock is no proxy, so whatever a client would send elsewhere is refused here.
            "HTTPS_PROXY": model.url,
            "HTTP_PROXY": model.url,
            "NO_PROXY": "127.0.0.1",
            **self.prepare(),
            **{name: str(value) for name, value in variables.items()},
        }

    def prepare(self):
        """Point the client at the mock, and give the variables that this takes."""
        return {}

    def run(self, *arguments, folder=None, check=True):
        done = subprocess.run(
            [self.program, *map(str, arguments)],
            cwd=folder or self.home,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=180,
        )
        assert done.returncode == 0 or not check, done.stdout + done.stderr
        return done


class Claude(RealClient):
    name = "claude"
    unattended = ("--allowedTools", "mcp__carryover,Bash,Write,Read")

    def prepare(self):
        return {
            "ANTHROPIC_API_KEY": "dummy",
            "ANTHROPIC_BASE_URL": self.model.url,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_MAX_RETRIES": "0",
            "DISABLE_AUTOUPDATER": "1",
            # On a busy machine, a server can take longer to start than it would wait.
            "MCP_CONNECT_TIMEOUT_MS": "60000",
        }

    def ask(self, prompt, *options, **how):
        return self.run("-p", prompt, *options, **how)


class Codex(RealClient):
    name = "codex"
    unattended = ("-s", "danger-full-access", "-c", "mcp_optional_startup_grace_ms=60000")

    def prepare(self):
        provider = {"name": "mock", "base_url": f"{self.model.url}/v1", "wire_api": "responses"}
        provider |= {"env_key": "MOCK_KEY", "request_max_retries": 0, "stream_max_retries": 0}
        self._configure(
            model="mock",
            model_provider="mock",
            model_providers={"mock": provider},
            check_for_update_on_startup=False,
            analytics={"enabled": False},
            features={"plugins": False},
        )
        return {"MOCK_KEY": "dummy"}

    def ask(self, prompt, *options, **how):
        return self.run("exec", "--skip-git-repo-check", *options, prompt, **how)

    def hooks(self):
        """What Codex makes of its hooks file: `hooks`, `warnings` and `errors`."""
        messages = [
            {"id": 1, "method": "initialize", "params": {"clientInfo": _CLIENT_INFO}},
            {"method": "initialized"},
            {"id": 2, "method": "hooks/list", "params": {"cwds": [str(self.home)]}},
        ]
        with subprocess.Popen(
            [self.program, "app-server"],
            cwd=self.home,
            env=self.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            encoding="utf-8",
        ) as server:
            server.stdin.write("".join(json.dumps(message) + "\n" for message in messages))
            server.stdin.flush()
            reply = next(line for line in map(json.loads, server.stdout) if line.get("id") == 2)
        return reply["result"]["data"][0]

    def trust_hooks(self):
        """What a user does under /hooks."""
        state = {
            hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in self.hooks()["hooks"]
        }
        self._configure(hooks={"state": state})

    def _configure(self, **settings):
        path = self.home / ".codex" / "config.toml"
        path.parent.mkdir(parents=True, exist_ok=True)
        document = tomlkit.parse(path.read_text("utf-8") if path.exists() else "")
        document.update(settings)
        path.write_text(tomlkit.dumps(document), "utf-8")


class Gemini(RealClient):
    name = "gemini"
    unattended = ("--yolo",)

    def prepare(self):
        path = self.home / ".gemini" / "settings.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        settings = json.loads(path.read_text("utf-8")) if path.exists() else {}
        settings["security"] = {"auth": {"selectedType": "gemini-api-key"}}
        settings["privacy"] = {"usageStatisticsEnabled": False}
        path.write_text(json.dumps(settings, indent=2), "utf-8")
        return {
            "GEMINI_API_KEY": "dummy",
            "GOOGLE_GEMINI_BASE_URL": self.model.url,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
        }

    def ask(self, prompt, *options, **how):
        return self.run("--model", "gemini-2.5-flash", *options, "--prompt", prompt, **how)


class Copilot(RealClient):
    name = "copilot"
    unattended = ("--allow-all",)

    def prepare(self):
        # Not in variables, which it keeps from its hooks and so from a background run.
        provider = {"name": "mock", "type": "anthropic", "baseUrl": self.model.url, "apiKey": "x"}
        models = [{"id": "claude-sonnet-4.5", "provider": "mock"}]
        path = self.home / ".copilot" / "providers.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps({"providers": [provider], "models": models}), "utf-8")
        return {
            "COPILOT_OFFLINE": "true",
            "COPILOT_MODEL": "mock/claude-sonnet-4.5",
            # Or it unpacks itself into every scratch home.
            "COPILOT_PKG_CACHE_HOME": str(TOOLS / "clients" / "unpacked"),
        }

    def ask(self, prompt, *options, **how):
        return self.run(*options, "--prompt", prompt, **how)


class OpenCode(RealClient):
    name = "opencode"

    def prepare(self):
        path = self.home / ".config" / "opencode" / "opencode.jsonc"
        path.parent.mkdir(parents=True, exist_ok=True)
        options = {"baseURL": f"{self.model.url}/v1", "apiKey": "dummy"}
        settings = {"provider": {"anthropic": {"options": options}}, "snapshot": False}
        settings |= {"model": "anthropic/claude-sonnet-4-5"}
        settings |= {"small_model": "anthropic/claude-haiku-4-5"}
        path.write_text(json.dumps(settings), "utf-8")
        return {
            "OPENCODE_DISABLE_AUTOUPDATE": "1",
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
            # It tries to install a package for the authors of plugins.
            "npm_config_offline": "true",
        }

    def ask(self, prompt, *options, **how):
        return self.run("run", *options, prompt, **how)


class Cline(RealClient):
    name = "cline"

    def prepare(self):
        settings = {"provider": "anthropic", "model": "claude-sonnet-4-5", "apiKey": "dummy"}
        provider = {"settings": settings | {"baseUrl": f"{self.model.url}/v1"}}
        provider |= {"updatedAt": "2026-01-01T00:00:00.000Z", "tokenSource": "manual"}
        chosen = {"lastUsedProvider": "anthropic", "providers": {"anthropic": provider}}
        path = self.home / ".cline" / "data" / "settings" / "providers.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps({"version": 1, **chosen}), "utf-8")
        return {
            "CLINE_NO_AUTO_UPDATE": "1",
            "CLINE_TELEMETRY_DISABLED": "1",
            # Or it leaves a daemon running.
            "CLINE_SESSION_BACKEND_MODE": "local",
            "CLINE_PLUGIN_IMPORT_TIMEOUT_MS": "60000",
        }

    def ask(self, prompt, *options, **how):
        # Otherwise it goes on until the model calls a tool that ends the run.
        return self.run("--act", *options, prompt, **how)


REAL_CLIENTS = [Claude, Codex, Gemini, Copilot, OpenCode]

_CLIENT_INFO = {"name": "carryover-tests", "version": "0"}

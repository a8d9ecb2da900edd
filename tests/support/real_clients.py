"""The real Claude Code, Codex and Gemini CLI, headless in a scratch home, with a mock model."""

import json
import subprocess

import tomlkit

from tests.support.programs import program, search_path


class RealClient:
    name = ""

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

    def prepare(self):
        return {
            "ANTHROPIC_API_KEY": "dummy",
            "ANTHROPIC_BASE_URL": self.model.url,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_MAX_RETRIES": "0",
            "DISABLE_AUTOUPDATER": "1",
        }

    def ask(self, prompt, *options, **how):
        return self.run("-p", prompt, *options, **how)


class Codex(RealClient):
    name = "codex"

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


_CLIENT_INFO = {"name": "carryover-tests", "version": "0"}

"""Codex. It fails a hook that asks the user, or whose output has a key too many."""

import json
import os

from carryover.clients.client import Client, On

TYPE_CHECKING = False
if TYPE_CHECKING:
    from carryover.clients.headless import Launch
    from carryover.clients.targets import Settings, Target

_FEATURES_OFF = (
    "hooks", "shell_tool", "unified_exec", "view_image", "apps", "plugins", "multi_agent", "goals",
    "browser_use", "computer_use", "image_generation", "sleep_tool", "tool_suggest", "fast_mode",
)  # fmt: skip


class Codex(Client):
    name, title, program = "codex", "Codex", "codex"
    variable = "CODEX_HOME"
    next_step = "Start Codex, type /hooks and trust Carryover's hooks: it skips them until you do."
    sessions = "sessions/*/*/*/*.jsonl"
    transcripts = ("sessions/**/*.jsonl", "archived_sessions/*.jsonl")
    events = (
        On("SessionStart", "start", injects=True),
        On("SubagentStart", "subagent", injects=True),
        On("UserPromptSubmit", "prompt", injects=True),
        On("PreToolUse", "call", injects=True, matcher="Bash|apply_patch"),
        On("PostToolUse", "tool", injects=True, matcher="Bash"),
        On("Stop", "stop"),
        On("PreCompact", "compact"),
        # The only event after a usage limit. Codex allows it no longer than this.
        On("SessionEnd", "end", seconds=3),
    )
    shells = ("exec_command", "shell_command")
    reports_failure = follows_cd = False
    shows_messages = can_distil = True
    own_instructions = ("AGENTS.md",)
    instruction_bytes = 32 * 1024

    def targets(self) -> "list[Target]":
        from carryover.clients.extras import skill_file

        return [*self._settings(), skill_file(self.folder)]

    def trusted_hooks(self) -> list[bool]:
        """It notes its trust in each hook under the file, the event and the hook's position."""
        from carryover.clients.parts import Hooks

        config, hooks_file = self._settings()
        noted = {key.replace("_", "").lower() for key in config.table("hooks", "state")}
        hooks, document = Hooks(self.name, self.events), hooks_file.read()
        return [
            any(key.endswith(f"hooks.json:{event.name.lower()}:{at[2]}:{at[-1]}") for key in noted)
            for event in self.events
            for at in hooks.find(document, event.name)
        ]

    def instruction_files(self, own: str, inside: list[str], above: list[str]) -> list[str]:
        paths = super().instruction_files(own, inside, above)
        overrides = (f"{path.removesuffix('.md')}.override.md" for path in paths)
        return [o if os.path.isfile(o) else path for path, o in zip(paths, overrides, strict=True)]

    def headless(self, launch: "Launch") -> list[str]:
        from carryover.clients.headless import SERVE, SERVER

        # It has no switch for all of the user's servers, so each is turned off by name.
        servers = launch.ask("mcp", "list", "--json", "--config", "features.plugins=false")
        settings: dict[str, object] = {f"mcp_servers.{s['name']}.enabled": False for s in servers}
        settings |= {f"features.{feature}": False for feature in _FEATURES_OFF}
        own = SERVE | {"required": True, "env_vars": launch.variables}
        settings |= {f"mcp_servers.{SERVER}.{key}": value for key, value in own.items()}
        settings |= {"web_search": "disabled", "notify": [], "agents.enabled": False}
        # Its newer models would otherwise have to find the tool, and call it from a script.
        settings["features.code_mode.direct_only_tool_namespaces"] = [f"mcp__{SERVER}"]
        pairs = (f"{key}={json.dumps(to, ensure_ascii=False)}" for key, to in settings.items())
        return [
            *("exec", *launch.model_option(self._small_model(launch))),
            *("--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only"),
            *(word for pair in pairs for word in ("--config", pair)),
            "-",
        ]

    def _small_model(self, launch: "Launch") -> str:
        """It has no lasting name for it, and another provider wouldn't have it at all."""
        from contextlib import suppress
        from subprocess import SubprocessError

        with suppress(OSError, ValueError, LookupError, SubprocessError):
            if self._settings()[0].table().get("model_provider") in (None, "openai"):
                models = launch.ask("debug", "models")["models"]
                models.sort(key=lambda model: model["priority"])
                names = (model["slug"] for model in models if model["visibility"] == "list")
                return next((name for name in names if name.endswith(("-luna", "-mini"))), "")
        return ""

    def _settings(self) -> "tuple[Settings, Settings]":
        from carryover.clients.parts import Default, Hooks, Server
        from carryover.clients.targets import Settings
        from carryover.clients.toml_document import TomlDocument

        # `required` would also make it wait, but then it refuses to start if the server fails.
        wait = Default("mcp_optional_startup_grace_ms", 8000)
        # It gives a server only the variables that are named.
        server = Server("mcp_servers", (("env_vars", ["CARRYOVER_OFF"]),))
        return (
            Settings(self.folder / "config.toml", (server, wait), TomlDocument),
            Settings(self.folder / "hooks.json", (Hooks(self.name, self.events),)),
        )


CLIENT = Codex()

"""Running the user's own client headless, with one tool, no hooks and no record of the session."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from carryover.consolidation.leases import LEASE_TIME
from carryover.consolidation.runs import Outcome, Run
from carryover.system.config import RUN_SETTING, Config
from carryover.system.distillers import named_agent
from carryover.system.processes import APART, end_with_descendants
from carryover.text.instructions import background_instructions

# Not "carryover", so that it can't be mixed up with the server that the user has set up.
SERVER = "carryover_run"

_FOLDER_PREFIX = "carryover-run-"
_SERVE = {
    "command": sys.executable,
    "args": ["-P", "-m", "carryover", "serve", "--tools", "consolidation"],
}
# In place of the client's own, which is about coding and longer than all that a run reads.
_SYSTEM_PROMPT = "You keep a developer's memory. Do as the instructions say, with your one tool."
_TURNS = 8
_LISTING_SECONDS = 30
_USAGE_LIMIT = re.compile(rb"(?i)(?:usage|rate)[ _-]limit|hit your .{0,20}limit|quota|\b429\b")
# These tie a client to the session whose hook started the run.
_OF_THE_PARENT = (
    "CLAUDECODE", "CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_PROJECT_DIR",
)  # fmt: skip
_CODEX_FEATURES_OFF = (
    "hooks", "shell_tool", "unified_exec", "view_image", "apps", "plugins", "multi_agent", "goals",
    "browser_use", "computer_use", "image_generation", "sleep_tool", "tool_suggest", "fast_mode",
)  # fmt: skip


class Ending(NamedTuple):
    """What to record of a run if it turns out not to have committed."""

    outcome: Outcome
    detail: str


class _Launch(NamedTuple):
    program: str
    # Empty, so that the agent finds no project's settings, instructions or files.
    folder: Path
    environment: dict[str, str]
    # The user's choice. Without one, conversations go to the small model and atoms to the usual.
    model: str
    is_small: bool

    @property
    def variables(self) -> list[str]:
        """Those that the server needs. Naming them keeps their values off the command line."""
        return [name for name in self.environment if name.startswith(("CARRYOVER_", "XDG_"))]


def run_agent(config: Config, run: Run) -> Ending:
    agent, program = run.agent, shutil.which(run.agent)
    if program is None:
        return Ending("failed", f"{agent} is not on the PATH")
    environment = {name: value for name, value in os.environ.items() if name not in _OF_THE_PARENT}
    environment |= {"CARRYOVER_OFF": "1", f"CARRYOVER_{RUN_SETTING.upper()}": run.id}
    model = config.text("consolidate_model") if named_agent(config) in (agent, None) else ""
    # A run must end while its lease still holds.
    seconds = min(config.number("consolidate_seconds"), LEASE_TIME.seconds - 60)
    try:
        with tempfile.TemporaryDirectory(prefix=_FOLDER_PREFIX, ignore_cleanup_errors=True) as name:
            launch = _Launch(program, Path(name), environment, model, bool(run.clients))
            with _ARGUMENTS[agent](launch) as arguments:
                code, output = _wait_for(launch, arguments, seconds)
    except subprocess.TimeoutExpired as late:
        return Ending("failed", f"{agent} was stopped at the limit of {late.timeout:.0f} seconds")
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        return Ending("failed", f"{agent} could not be started: {type(error).__name__}")
    if code and _USAGE_LIMIT.search(output):
        return Ending("limited", f"{agent} is at its usage limit, and is asked again later")
    if code:
        return Ending("failed", f"{agent} exited with code {code}; check that it is signed in")
    return Ending("failed", f"{agent} ended without committing")


def _wait_for(launch: _Launch, arguments: list[str], seconds: int) -> tuple[int, bytes]:
    prompt = background_instructions(for_conversations=launch.is_small)
    with subprocess.Popen(
        [launch.program, *arguments],
        cwd=launch.folder,
        env=launch.environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        **APART,
    ) as child:
        try:
            output, _ = child.communicate(prompt.encode(), timeout=seconds)
        finally:
            end_with_descendants(child)
        return child.returncode, output


@contextmanager
def _claude(launch: _Launch) -> Iterator[list[str]]:
    yield [
        *_model(launch, "haiku"),
        *("--print", "--no-session-persistence", "--disable-slash-commands"),
        *("--max-turns", str(_TURNS), "--system-prompt", _SYSTEM_PROMPT),
        *("--settings", json.dumps({"disableAllHooks": True, "autoMemoryEnabled": False})),
        *("--strict-mcp-config", "--mcp-config", json.dumps({"mcpServers": {SERVER: _SERVE}})),
        *("--tools", "", "--allowedTools", f"mcp__{SERVER}__consolidate"),
    ]


@contextmanager
def _codex(launch: _Launch) -> Iterator[list[str]]:
    # Codex has no switch for all of the user's servers, so each is turned off by name.
    servers = _ask(launch, "mcp", "list", "--json", "--config", "features.plugins=false")
    settings: dict[str, object] = {f"mcp_servers.{each['name']}.enabled": False for each in servers}
    settings |= {f"features.{feature}": False for feature in _CODEX_FEATURES_OFF}
    own = _SERVE | {"required": True, "env_vars": launch.variables}
    settings |= {f"mcp_servers.{SERVER}.{key}": value for key, value in own.items()}
    settings |= {"web_search": "disabled", "notify": [], "agents.enabled": False}
    # Its newer models would otherwise have to find the tool, and call it from a script.
    settings["features.code_mode.direct_only_tool_namespaces"] = [f"mcp__{SERVER}"]
    pairs = (f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in settings.items())
    yield [
        *("exec", *_model(launch, _small_codex_model(launch))),
        *("--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only"),
        *(word for pair in pairs for word in ("--config", pair)),
        "-",
    ]


def _small_codex_model(launch: _Launch) -> str:
    """Codex has no lasting name for it, and another provider wouldn't have it at all."""
    settings = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex", "config.toml")
    with suppress(OSError, ValueError, LookupError, subprocess.SubprocessError):
        raw = settings.read_bytes() if settings.exists() else b""
        provider = tomllib.loads(raw.decode(json.detect_encoding(raw))).get("model_provider")
        if provider in (None, "openai"):
            models = sorted(_ask(launch, "debug", "models")["models"], key=lambda m: m["priority"])
            names = (model["slug"] for model in models if model["visibility"] == "list")
            return next((name for name in names if name.endswith(("-luna", "-mini"))), "")
    return ""


@contextmanager
def _gemini(launch: _Launch) -> Iterator[list[str]]:
    # Gemini CLI reads the server's name out of a tool's, up to the first underscore.
    server = SERVER.replace("_", "-")
    variables = {name: f"${name}" for name in launch.variables}
    settings = {
        "mcpServers": {server: _SERVE | {"trust": True, "env": variables}},
        "tools": {"core": [f"mcp_{server}_consolidate"]},
        "hooksConfig": {"enabled": False},
        "skills": {"enabled": False},
        "experimental": {"enableAgents": False},
        "model": {"maxSessionTurns": _TURNS},
    }
    (launch.folder / ".gemini").mkdir()
    (launch.folder / ".gemini" / "settings.json").write_text(json.dumps(settings), "utf-8")
    (launch.folder / ".gemini" / "system.md").write_text(_SYSTEM_PROMPT, "utf-8")
    launch.environment.update(GEMINI_CLI_TRUST_WORKSPACE="true", GEMINI_SYSTEM_MD="true")
    try:
        yield [*_model(launch, "flash"), "-e", "none", "--allowed-mcp-server-names", server]
    finally:
        # It can't be told not to keep a session, and `forget` couldn't reach that copy.
        home = Path(os.environ.get("GEMINI_CLI_HOME") or Path.home(), ".gemini")
        for kept in home.glob(f"*/{_FOLDER_PREFIX}*"):
            shutil.rmtree(kept, ignore_errors=True)


def _model(launch: _Launch, small: str) -> list[str]:
    model = launch.model or (small if launch.is_small else "")
    return ["--model", model] if model else []


def _ask(launch: _Launch, *arguments: str) -> Any:
    answer = subprocess.run(
        [launch.program, *arguments],
        cwd=launch.folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=_LISTING_SECONDS,
        check=True,
    )
    return json.loads(answer.stdout)


# Each gives the client's arguments. The prompt goes to its standard input.
_ARGUMENTS: dict[str, Callable[[_Launch], AbstractContextManager[list[str]]]] = {
    "claude": _claude,
    "codex": _codex,
    "gemini": _gemini,
}

"""What there is to know of a client. A file in `known` says where one differs from these defaults.

Every tool call waits for this module, so it imports neither `typing` nor `pathlib`.
"""

import json
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from pathlib import Path
    from typing import Any, Literal

    from carryover.clients.headless import Launch
    from carryover.clients.targets import Target

    Moment = Literal["start", "subagent", "prompt", "call", "tool", "stop", "compact", "end", ""]
    Payload = dict[str, Any]

# Most clients have borrowed some of Claude Code's names, though not always their case.
_USUAL_EVENTS: "dict[str, Moment]" = {
    "sessionstart": "start", "subagentstart": "subagent", "userpromptsubmit": "prompt",
    "pretooluse": "call", "posttooluse": "tool", "posttoolusefailure": "tool", "stop": "stop",
    "stopfailure": "stop", "precompact": "compact", "sessionend": "end",
}  # fmt: skip
_USUAL_SHELLS = ("bash", "powershell", "shell")
_USUAL_EDITORS = ("edit", "multiedit", "write", "apply_patch")


class On:
    """An event of a client's, by the client's own name for it."""

    def __init__(
        self,
        name: str,
        moment: "Moment",
        *,
        injects: bool = False,
        matcher: str | None = None,
        formerly: str | None = None,
        seconds: int = 15,
        is_set_up: bool = True,
    ) -> None:
        self.name, self.moment = name, moment
        # Whether the client gives its agent the text that a hook answers with.
        self.injects = injects
        # The tools that it fires for, and the matcher that an earlier release wrote.
        self.matcher, self.formerly = matcher, formerly
        # What the client is told to allow: well past the hook's own deadline.
        self.seconds = seconds
        # False for one that is answered if it comes, but that `setup` doesn't ask for.
        self.is_set_up = is_set_up


class Client:
    name: str
    title: str
    # Its command, where it has one.
    program: str | None = None

    # Setting it up

    # The environment variable that moves its folder.
    variable = ""
    next_step = "Restart it."
    # A pattern, under its folder, of the files that it writes whenever it is used.
    sessions = ""

    @property
    def folder(self) -> "Path":
        return folder_in(self.variable) or home() / f".{self.name}"

    @property
    def is_installed(self) -> bool:
        from shutil import which

        return self.folder.is_dir() or bool(self.program and which(self.program))

    def targets(self) -> "Sequence[Target]":
        """The files that connect it."""
        raise NotImplementedError

    def plugin_removal(self) -> str:
        """If Carryover is installed in it as a plugin, the command that takes that out."""
        return ""

    def hooks_switched_off_in(self) -> "Path | None":
        """The file, if a setting has it run no hooks at all."""
        return None

    def trusted_hooks(self) -> list[bool]:
        """For each of Carryover's hooks, if it runs only those that the user has approved."""
        return []

    # What it tells a hook

    events: tuple[On, ...] = ()
    # In lower case, and besides the usual ones: its tools that run a command, read files, change
    # them, and write the agent's to-do list.
    shells: tuple[str, ...] = ()
    readers: tuple[str, ...] = ()
    editors: tuple[str, ...] = ()
    planners: tuple[str, ...] = ()
    # The arguments in which its tools name files.
    path_arguments: tuple[str, ...] = ("file_path", "filePath", "path")
    # Whether it says that a command failed. If not, that is told from the output.
    reports_failure = True
    # Whether a hook also hears of the commands that pass, without which no fix can be seen.
    reports_success = True
    # Whether the folder in its events moves with the agent's `cd`.
    follows_cd = True
    # Its name to a server, if a call of our tools can be joined to a session only by its arguments.
    mcp_name = ""

    def sender_of(self, payload: "Payload") -> str:
        """The client that an event really comes from, as some run the hooks of others."""
        return self.name

    def has_own_hooks(self) -> bool:
        """Asked when it runs another client's hook, which would otherwise do everything twice."""
        return False

    def read(self, payload: "Payload") -> "Payload":
        """The event with its fields named as Claude Code names them, which is how hooks read it.

        One more field, `choices`, maps the agent's questions to what the user answered. Another,
        `earlier_prompts`, lists those that a session starts with, as when it is a fork.
        """
        return payload

    def is_scripted(self, payload: "Mapping[str, object]") -> bool:
        """Whether an event or its environment shows that nobody types. A transcript may too."""
        return False

    # What a hook may answer

    # Whether a guard can have it put a question to the user.
    can_ask = False
    # Whether it reads no output, and takes exit code 2 for a denial and stderr for its reason.
    denies_by_failing = False
    # Whether it shows the user a hook's `systemMessage`.
    shows_messages = False
    # Whether it drops the briefing when it compacts, and has no event at which to take another.
    loses_briefing = False

    def context(self, event: str, text: str) -> "Payload":
        """The output that gives the agent a text."""
        return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}

    def decision(self, event: str, decision: str, reason: str) -> "Payload":
        """The output that stops a tool call. The decision is "deny" or "ask"."""
        specific = {"permissionDecision": decision, "permissionDecisionReason": reason}
        return {"hookSpecificOutput": {"hookEventName": event, **specific}}

    # What it gives its agent anyway

    # The instruction files that it reads in each folder of a project, and in its own folder.
    instructions: tuple[str, ...] = ("AGENTS.md",)
    own_instructions: tuple[str, ...] = ()
    # Whether "@path" in those brings in another file.
    follows_imports = False
    # How much of them it reads. For most, this only bounds the work.
    instruction_bytes = 256 * 1024

    def instruction_files(self, own: str, inside: list[str], above: list[str]) -> list[str]:
        """Given its own folder, a project's from the root down, and those above the root."""
        paths = [os.path.join(own, name) for name in self.own_instructions]
        return paths + [os.path.join(each, name) for each in inside for name in self.instructions]

    # Its conversations

    # Patterns, under its folder, of transcripts that `conversations` has a reader for. Without
    # any, it is captured from its events.
    transcripts: tuple[str, ...] = ()
    # Whether some versions or settings write none, or not as JSON lines.
    may_lack_transcript = False
    # Whether even a turn's prompt may be written only after the turn's last hook.
    writes_late = False
    # The last event of a turn, if it may report several answers before that.
    turn_ends_at = ""
    can_distil = False

    def has_written_turn(self, transcript: "Path") -> bool:
        """False while it is worth waiting for the turn that has just ended."""
        return True

    @property
    def database(self) -> "Path | None":
        """Where it keeps its sessions instead, if `conversations` can read the past ones there."""
        return None

    def headless(self, launch: "Launch") -> list[str]:
        """The arguments for a run with one tool and no hooks. The prompt is its standard input."""
        raise NotImplementedError

    def clear_up(self, launch: "Launch") -> None:
        """Deletes what it has kept of such a run, since `forget` couldn't reach that copy."""

    # What follows from all that

    def on(self, name: str) -> On:
        declared = (event for event in self.events if event.name.lower() == name.lower())
        return next(declared, None) or On(name, _USUAL_EVENTS.get(name.lower(), ""))

    def _is_run_by(self, hooks_file: "Path") -> bool:
        """Without parsing the file, for `has_own_hooks`."""
        try:
            raw = hooks_file.read_bytes()
        except OSError:
            return False
        return f"hook --client {self.name}" in raw.decode(json.detect_encoding(raw), "replace")

    def runs(self, tool: str) -> bool:
        return tool.lower() in (*_USUAL_SHELLS, *self.shells)

    def reads(self, tool: str) -> bool:
        return tool.lower() in ("read", *self.readers)

    def edits(self, tool: str) -> bool:
        return tool.lower() in (*_USUAL_EDITORS, *self.editors)


def home() -> "Path":
    from pathlib import Path

    return Path.home()


def folder_in(variable: str) -> "Path | None":
    from pathlib import Path

    value = os.environ.get(variable)
    return Path(value).expanduser().absolute() if value else None


def application_settings() -> "Path":
    """Where desktop programs keep their settings."""
    if sys.platform == "darwin":
        return home() / "Library" / "Application Support"
    if sys.platform == "win32":
        return folder_in("APPDATA") or home() / "AppData" / "Roaming"
    return folder_in("XDG_CONFIG_HOME") or home() / ".config"

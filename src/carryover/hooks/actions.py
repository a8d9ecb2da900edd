"""What a tool call does, in any client: the command that it runs, and the files that it touches.

Every tool call waits for this module, so it imports neither `typing` nor `pathlib`.
"""

import os

from carryover.text.patches import patched_files

SHELLS = (
    "bash", "powershell", "shell", "exec_command", "shell_command", "run_shell_command",
    "run_in_terminal", "monitor",
)  # fmt: skip
_READERS = ("read", "read_file", "read_many_files", "view")
_EDITORS = (
    "edit", "multiedit", "write", "notebookedit", "apply_patch", "write_file", "replace",
    "strreplace", "delete", "editnotebook", "create", "create_file", "replace_string_in_file",
    "multi_replace_string_in_file", "insert_edit_into_file", "edit_notebook_file", "editfiles",
)  # fmt: skip
_PATHS = (
    "file_path", "filePath", "path", "notebook_path", "target_notebook", "absolute_path", "files",
    "include",
)  # fmt: skip


class Action:
    def __init__(self, payload: dict[str, object]) -> None:
        tool = _text(payload, "tool_name", "toolName").lower()
        given = payload.get("tool_input")
        roots = _strings(payload.get("workspace_roots"))
        # Where the client is, and where this call asks to run.
        self.cwd = os.path.abspath(_text(payload, "call_cwd", "cwd") or next(iter(roots), ""))
        own = _text(given, "workdir", "dir_path", "working_directory", "cwd")
        self.folder = os.path.normpath(os.path.join(self.cwd, own))
        self.command = _command(given) if tool in SHELLS else ""
        self.read = self._files(given) if tool in _READERS else []
        self.edited = self._files(given) if tool in _EDITORS else []

    def __bool__(self) -> bool:
        return bool(self.command or self.read or self.edited)

    @property
    def text(self) -> str:
        """Has every word that a pattern could match."""
        paths = [self.folder, *self.read, *self.edited]
        home = [os.path.expanduser("~")] * ("~" in self.command)
        return " ".join([self.command, *home, *paths, *map(os.path.realpath, paths)])

    def _files(self, given: object) -> list[str]:
        fields = given if isinstance(given, dict) else {"input": given}
        names = [name for key in _PATHS for name in _strings(fields.get(key))]
        names += patched_files(_text(fields, "command", "input", "patch"))
        if isinstance(several := fields.get("replacements"), list):
            names += [_text(one, *_PATHS) for one in several]
        return [os.path.join(self.folder, os.path.expanduser(name)) for name in names if name]


def _command(given: object) -> str:
    words = given.get("command") if isinstance(given, dict) else None
    if isinstance(words, list):
        from shlex import join

        return join(_strings(words))
    return _text(given, "command", "cmd")


def _strings(value: object) -> list[str]:
    values = value if isinstance(value, list) else [value]
    # JSON can spell half a character, and no file name can hold one.
    texts = (one for one in values if one and isinstance(one, str))
    return [text.encode(errors="replace").decode().replace("\0", "") for text in texts]


def _text(fields: object, *names: str) -> str:
    values = [fields.get(name) for name in names] if isinstance(fields, dict) else []
    return next(iter(_strings(values)), "")

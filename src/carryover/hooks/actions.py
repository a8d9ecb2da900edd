"""What a tool call does, in any client: the command that it runs, and the files that it touches.

Every tool call waits for this module, so it imports neither `typing` nor `pathlib`.
"""

import os

from carryover.clients.client import Client


class Action:
    def __init__(self, client: Client, payload: dict[str, object]) -> None:
        tool, self._path_arguments = _text(payload, "tool_name"), client.path_arguments
        given = payload.get("tool_input")
        # Where the client is, and where this call asks to run.
        self.cwd = os.path.abspath(_text(payload, "call_cwd", "cwd"))
        own = _text(given, "workdir", "dir_path", "working_directory", "cwd")
        self.folder = os.path.normpath(os.path.join(self.cwd, own))
        self.command = _command(given) if client.runs(tool) else ""
        self.read = self._files(given) if client.reads(tool) else []
        self.edited = self._files(given) if client.edits(tool) else []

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
        names = [name for key in self._path_arguments for name in _strings(fields.get(key))]
        if patch := _text(fields, "command", "input", "patch"):
            from carryover.text.patches import patched_files

            names += patched_files(patch)
        if isinstance(several := fields.get("replacements"), list):
            names += [_text(one, *self._path_arguments) for one in several]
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

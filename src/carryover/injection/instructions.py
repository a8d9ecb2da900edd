"""The instruction files that a client gives its agent anyway, such as CLAUDE.md."""

import json
import os
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from carryover.entries.context import Work
from carryover.model.records import Entry

# Of each client: the files that it reads in a folder, and the user's own under its settings.
_FILES = {
    "claude": (("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"), "CLAUDE.md"),
    "codex": (("AGENTS.md",), "AGENTS.md"),
    "cursor": (("AGENTS.md", ".cursorrules"), None),
    "gemini": (("GEMINI.md",), "GEMINI.md"),
    "vscode": (("AGENTS.md", ".github/copilot-instructions.md"), None),
}
_FOLLOWS_IMPORTS = ("claude", "gemini")
_MOST_FILES = 40
# Codex reads no more than this of them. For the others it only bounds the work.
_CODEX_BYTES, _MOST_BYTES = 32 * 1024, 256 * 1024
_WORDS_IN_COMMON = 0.7

_Words = tuple[str, ...]


class Instructions:
    """Reads the files when first asked."""

    def __init__(self, work: Work, client_folder: str = "") -> None:
        self._client, self._folder = work.context.client or "", work.context.folder
        self._root, self._client_folder = work.place.root, client_folder

    def say(self, entry: Entry) -> bool:
        """Whether they have each of the entry's sentences, as it is or only reworded."""
        if not self._sentences:
            return False
        # A piece of an imported document has its headings in front.
        sentences = _sentences(entry.content[entry.metadata.get("context_chars", 0) :])
        return bool(sentences) and all(map(self._have, sentences.items()))

    def _have(self, sentence: tuple[_Words, str]) -> bool:
        words, written = sentence
        if words in self._sentences:
            return True
        ours = set(words)
        for other, theirs in self._sentences.items():
            if len(ours.intersection(other)) >= _WORDS_IN_COMMON * max(len(ours), len(other)):
                from carryover.text.sameness import restates

                if restates(written, theirs):
                    return True
        return False

    @cached_property
    def _sentences(self) -> dict[_Words, str]:
        return {words: s for text in self._texts() for words, s in _sentences(text).items()}

    def _texts(self) -> Iterator[str]:
        paths, room = self._paths(), _CODEX_BYTES if self._client == "codex" else _MOST_BYTES
        # The list grows as imports are found.
        for path in paths:
            raw = _read(path, room)
            room -= len(raw)
            text = _without_comments(raw.decode(json.detect_encoding(raw), "replace"))
            yield text
            if self._client in _FOLLOWS_IMPORTS and "@" in text:
                imported = (path for path in _imports(text, path.parent) if path not in paths)
                paths += list(dict.fromkeys(imported))[: max(_MOST_FILES - len(paths), 0)]

    def _paths(self) -> list[Path]:
        if self._client not in _FILES or not self._folder:
            return []
        names, own = _FILES[self._client]
        here = Path(os.path.realpath(self._folder))
        folders = [here, *here.parents]
        # Only Claude Code looks above the repository.
        if self._client != "claude":
            folders = folders[: folders.index(self._root) + 1] if self._root in folders else [here]
        settings = self._client_folder or os.path.expanduser(f"~/.{self._client}")
        paths = [os.path.join(settings, own)] if own else []
        paths += [os.path.join(folder, name) for folder in reversed(folders) for name in names]
        if self._client == "codex":
            paths = list(map(_overridden, paths))
        elif self._client == "claude":
            # It falls back on AGENTS.md in a project that has no file for it.
            if not any(os.path.isfile(path) for path in paths if not path.startswith(settings)):
                paths += [os.path.join(folder, "AGENTS.md") for folder in folders]
            paths += _rule_files([settings, *(os.path.join(f, ".claude") for f in folders)])
        return [Path(path) for path in dict.fromkeys(paths) if os.path.isfile(path)]


def _overridden(path: str) -> str:
    override = f"{path.removesuffix('.md')}.override.md"
    return override if os.path.isfile(override) else path


def _rule_files(settings_folders: list[str]) -> list[str]:
    """Not those with front matter, which may apply to some paths only."""
    folders = filter(os.path.isdir, (os.path.join(each, "rules") for each in settings_folders))
    files = (file for folder in folders for file in sorted(Path(folder).rglob("*.md")))
    return [str(file) for file in files if file.is_file() and b"---" not in _read(file, 6)]


def _read(path: Path, most: int) -> bytes:
    try:
        with path.open("rb") as file:
            # Whole lines, since half a character would hide the file's encoding.
            return file.read(most) + file.readline(most)
    except OSError:
        return b""


def _imports(text: str, folder: Path) -> Iterator[Path]:
    for word in text.split():
        if word.startswith("@") and "\0" not in word:
            path = os.path.normpath(folder / os.path.expanduser(word[1:].rstrip(".,;:")))
            if os.path.isfile(path):
                yield Path(path)


def _without_comments(text: str) -> str:
    """What is commented out no longer counts as said."""
    first, *rest = text.split("<!--")
    return "".join([first, *(part.partition("-->")[2] for part in rest)])


def _sentences(text: str) -> dict[_Words, str]:
    """By their words. A line counts alone, and with those that it was wrapped into."""
    blocks: list[str] = []
    lines = [line.strip() for line in text.splitlines()]
    for before, line in zip(["", *lines], lines, strict=False):
        if before[-1:] not in ("", ":") and before[0] != "#" and _unmarked(line) == line != "":
            blocks[-1] += f" {line}"
        else:
            blocks.append(line)
    return {
        words: sentence
        for block in (*lines, *blocks)
        for sentence in re.split(r"(?<=[.!?;])\s|(?<=[。！？])", _unmarked(block))
        if (words := tuple(re.findall(r"[^\W_]+[+#]*", sentence.casefold())))
    }


def _unmarked(line: str) -> str:
    mark, _, rest = line.partition(" ")
    is_numbered = mark[:-1].isdecimal() and mark[-1] in ".)"
    return rest if is_numbered or not mark.strip("-*+>#") else line

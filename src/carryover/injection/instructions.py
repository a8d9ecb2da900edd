"""The instruction files that a client gives its agent anyway, such as CLAUDE.md."""

import json
import os
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from carryover.clients.catalog import find_client
from carryover.clients.client import Client
from carryover.git.sites import LocalSite

if TYPE_CHECKING:
    from carryover.entries.context import Work
    from carryover.model.records import Entry

_MOST_FILES = 40
_WORDS_IN_COMMON = 0.7

_Words = tuple[str, ...]


class Instructions:
    """Those of a caller, on whichever machine it is."""

    def __init__(self, work: "Work", client_folder: str = "") -> None:
        context, site = work.context, work.place.site or work.context.site
        own = site if isinstance(site, LocalSite) else None
        files = InstructionFiles(context.client, own, client_folder)
        self._have = context.visitor.says if context.visitor else files.have

    def say(self, entry: "Entry") -> bool:
        return self._have(own_text(entry))


def own_text(entry: "Entry") -> str:
    """A piece of an imported document has its headings in front."""
    return entry.content[entry.metadata.get("context_chars", 0) :]


class InstructionFiles:
    """Reads the files when first asked."""

    def __init__(self, client: str | None, site: LocalSite | None, client_folder: str) -> None:
        self._client, self._site, self._client_folder = find_client(client), site, client_folder

    def have(self, text: str) -> bool:
        """Whether they have each of its sentences, as it is or only reworded."""
        if not self._sentences:
            return False
        sentences = _sentences(text)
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
        texts = self._texts(self._client) if self._client else ()
        return {words: s for text in texts for words, s in _sentences(text).items()}

    def _texts(self, client: Client) -> Iterator[str]:
        paths, room = self._paths(client), client.instruction_bytes
        # The list grows as imports are found.
        for path in paths:
            raw = _read(path, room)
            room -= len(raw)
            text = _without_comments(raw.decode(json.detect_encoding(raw), "replace"))
            yield text
            if client.follows_imports and "@" in text:
                imported = (path for path in _imports(text, path.parent) if path not in paths)
                paths += list(dict.fromkeys(imported))[: max(_MOST_FILES - len(paths), 0)]

    def _paths(self, client: Client) -> list[Path]:
        if not self._site:
            return []
        here, top = Path(self._site.folder), Path(self._site.root)
        folders = [*reversed(here.parents), here]
        root = folders.index(top) if top in folders else -1
        names = list(map(str, folders))
        own = self._client_folder or str(client.folder)
        paths = client.instruction_files(own, names[root:], names[:root])
        return [Path(path) for path in dict.fromkeys(paths) if os.path.isfile(path)]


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

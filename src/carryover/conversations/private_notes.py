"""Notes of the conversations that have had a private prompt, and have no transcript to show it.

They are files, written before anything that could fail, such as opening the store.
"""

from collections.abc import Iterable
from pathlib import Path
from zlib import crc32

from carryover.system.hook_files import expire, file_name, folder_of, replace
from carryover.text.private import private_parts
from carryover.text.typed import asks_to_forget

# The conversation's cursor takes it over at the next capture.
_KEPT_SECONDS = 90 * 86_400


def seal_of(prompt: str) -> str:
    """Enough to know a prompt again, and too little to guess it from."""
    return f"{crc32(prompt.encode()) & 0xFFFF:04x}"


def note_private(home: Path, conversation: str, prompts: Iterable[str]) -> None:
    if seals := {seal_of(one) for one in prompts if private_parts(one) or asks_to_forget(one)}:
        replace(_file(home, conversation), " ".join(seals | private_seals(home, conversation)))
        expire(folder_of(home, "private"), _KEPT_SECONDS)


def private_seals(home: Path, conversation: str) -> set[str]:
    try:
        return set(_file(home, conversation).read_text("utf-8").split())
    except FileNotFoundError:
        return set()


def _file(home: Path, conversation: str) -> Path:
    return folder_of(home, "private") / file_name(conversation)

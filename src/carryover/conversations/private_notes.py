"""Notes of the conversations that have had a private prompt, and have no transcript to show it.

They are empty files, written before anything that could fail, such as opening the store.
"""

from pathlib import Path

from carryover.system.hook_files import expire, file_name, folder_of, replace
from carryover.text.private import private_parts
from carryover.text.typed import asks_to_forget

# The conversation's cursor takes it over at the next capture.
_KEPT_SECONDS = 90 * 86_400


def is_private(typed: str) -> bool:
    return bool(private_parts(typed)) or asks_to_forget(typed)


def note_private(home: Path, conversation: str) -> None:
    replace(folder_of(home, "private") / file_name(conversation), "")
    expire(folder_of(home, "private"), _KEPT_SECONDS)


def had_private(home: Path, conversation: str) -> bool:
    return (folder_of(home, "private") / file_name(conversation)).exists()

"""The replies of importing and exporting."""

from typing import Annotated, Required, TypedDict

from carryover.replies.rows import Redacted


class Remark(TypedDict):
    where: str
    reason: str


class ImportReply(TypedDict, total=False):
    format: Required[str]
    created: Required[int]
    updated: Required[int]
    duplicates: Required[int]
    skipped: Required[int]
    warned: int
    retired: Annotated[int, "Entries whose lines are no longer in their file."]
    retired_entries: Annotated[list[str], "The ids of the first 100 of those."]
    topics: int
    links: int
    sessions: int
    projects: int
    run: Annotated[str, "The id for `undo_import`. Absent if nothing changed."]
    dry_run: bool
    redacted: Redacted
    skips: list[Remark]
    warnings: list[Remark]
    keyword_only: Annotated[int, "How many texts have no vector yet."]


class UndoImportReply(TypedDict):
    removed: int
    restored: int
    kept: Annotated[int, "Entries that the user has edited or pinned since."]


class ExportReply(TypedDict, total=False):
    format: Required[str]
    entries: Required[int]
    edited: Annotated[list[str], "Notes that were left as they are, since you have edited them."]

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


class ExportReply(TypedDict):
    format: str
    entries: int

"""What an import did, or would do."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from carryover.model.ids import short_id
from carryover.text.scrubber import Scrubber
from carryover.transfer.items import Notice, Skipped

# Told the stage that an import is at, how much of it is done, and of how much if that is known.
Progress = Callable[[str, int, int | None], None]

_SKIPS_LISTED = 100


def unwatched(stage: str, done: int, total: int | None) -> None:
    """The `Progress` of an import that nobody watches."""


def _list(listed: list[dict[str, str]], item: Notice | Skipped) -> None:
    if len(listed) < _SKIPS_LISTED:
        clean = Scrubber().text
        listed.append({"where": clean(item.where), "reason": clean(item.reason)})


class Report:
    def __init__(self, format_name: str, run: str | None) -> None:
        self.format, self.run = format_name, run
        self.counts = Counter(created=0, updated=0, duplicates=0)
        self.scrubber = Scrubber()
        self._skips: list[dict[str, str]] = []
        self._warnings: list[dict[str, str]] = []
        self._retired: list[str] = []

    def skip(self, skipped: Skipped) -> None:
        self.counts["skipped"] += 1
        _list(self._skips, skipped)

    def warn(self, notice: Notice) -> None:
        self.counts["warned"] += 1
        _list(self._warnings, notice)

    def retire(self, entry_id: str) -> None:
        self.counts["retired"] += 1
        if len(self._retired) < _SKIPS_LISTED:
            self._retired.append(short_id(entry_id))

    @property
    def changed(self) -> bool:
        return any(
            n for name, n in self.counts.items() if name not in ("duplicates", "skipped", "warned")
        )

    def reply(self) -> dict[str, Any]:
        """A run that changed nothing has nothing to undo, so it goes without an id."""
        extras = {
            "run": self.changed and self.run,
            "dry_run": self.run is None,
            "redacted": self.scrubber.kinds,
            "skips": self._skips,
            "retired_entries": self._retired,
            "warnings": self._warnings,
        }
        counts = {**self.counts, "skipped": self.counts["skipped"]}
        return {"format": self.format, **counts, **{k: v for k, v in extras.items() if v}}

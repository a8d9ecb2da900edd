"""What passes a filter, kept between transactions and brought up to date from the log."""

import sys
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from carryover.model.records import Entry
from carryover.store.engine import Edition
from carryover.store.loaded.keys import Keys, among, ascending
from carryover.store.records.filtered import Touched
from carryover.store.records.outlines import Outline

# What an outline or an entry is taken to weigh.
_RECORD_BYTES = 1_200


class Listing(NamedTuple):
    """It holds at one place in the log, so threads only ever add to its records."""

    # None for a filter that has only been noted.
    edition: Edition | None
    # Ascending. None if they are too many.
    texts: Keys | None
    outlines: dict[int, Outline]
    entries: dict[int, Entry]

    @property
    def nbytes(self) -> int:
        return sys.getsizeof(self.texts) + _RECORD_BYTES * (len(self.outlines) + len(self.entries))

    def after(self, changes: Sequence[Touched], edition: Edition) -> "Listing":
        """Within an edition no text is erased."""
        touched = {text: passes for text, _, passes in changes if text}
        sessions = {change.session for change in changes}
        topic_changed = any(change.text is None for change in changes)
        outlines = {} if topic_changed else self.outlines.copy()
        entries = self.entries.copy()
        for text in touched:
            outlines.pop(text, None)
            entries.pop(text, None)
        # A turn's outline names the turns around it.
        for text, turn in [pair for pair in outlines.items() if pair[1].is_turn]:
            if turn.session in sessions or touched.keys() & {*turn.before, *turn.after}:
                del outlines[text]
        texts = self.texts if self.texts is None else _updated(self.texts, touched)
        return Listing(edition, texts, outlines, entries)


def _updated(texts: Keys, passes: Mapping[int, bool]) -> Keys:
    """Most changes are to the newest texts, so only those from the first change on are sorted."""
    start = texts.searchsorted(min(passes)) if passes else len(texts)
    others = texts[start:][~among(texts[start:], ascending(passes))]
    passing = ascending(text for text in passes if passes[text])
    return np.concatenate([texts[:start], np.sort(np.append(others, passing), kind="stable")])

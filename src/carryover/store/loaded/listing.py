"""What passes a filter, kept between transactions and brought up to date from the log."""

import sys
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from carryover.model.records import Entry
from carryover.store.engine import Edition
from carryover.store.loaded.keys import Keys, among
from carryover.store.records.filtered import Touched
from carryover.store.records.outlines import Outline

# What an outline or an entry is taken to weigh.
_RECORD_BYTES = 1_200


class Listing(NamedTuple):
    """It holds at one place in the log, so threads only ever add to its records."""

    edition: Edition
    # Ascending. None if they are too many.
    texts: Keys | None
    outlines: dict[int, Outline]
    entries: dict[int, Entry]

    @property
    def nbytes(self) -> int:
        return sys.getsizeof(self.texts) + _RECORD_BYTES * (len(self.outlines) + len(self.entries))

    def after(self, changes: Sequence[Touched], edition: Edition) -> "Listing":
        touched = {change.text for change in changes if change.text}
        sessions = {change.session for change in changes}
        outlines, entries, texts = self.outlines.copy(), self.entries.copy(), self.texts
        for text in touched:
            outlines.pop(text, None)
            entries.pop(text, None)
        # A turn's outline names the turns around it.
        for text, turn in [pair for pair in outlines.items() if pair[1].is_turn]:
            if turn.session in sessions or not touched.isdisjoint((*turn.before, *turn.after)):
                del outlines[text]
        if texts is not None and touched:
            passing = np.array([*{change.text for change in changes if change.passes}], np.int64)
            others = texts[~among(texts, np.array(sorted(touched)))]
            texts = np.sort(np.append(others, passing), kind="stable")
        return Listing(edition, texts, outlines, entries)

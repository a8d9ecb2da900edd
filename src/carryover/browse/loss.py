"""What forgetting would do, entry by entry."""

from collections.abc import Sequence
from typing import NamedTuple

from carryover.browse.cards import Card, cards
from carryover.entries.context import Work
from carryover.entries.erase import Erasure, plan
from carryover.model.filters import EVERY_ENTRY
from carryover.model.limits import LIST_ITEMS
from carryover.model.records import Entry
from carryover.spaces.forget import conflict_copies, spaces_holding


class Cut(NamedTuple):
    card: Card
    # Its text once the words are out.
    left: str


class Loss(NamedTuple):
    # What was chosen, and then all that was made from it or repeats it.
    erased: list[Card]
    # The turns, handoffs and other entries that would lose the words and keep the rest.
    cuts: list[Cut]
    # How many more of either kind there are: in an isolated project, or too many to list.
    unlisted: int
    # The names of the spaces whose members would lose them too.
    spaces: list[str]


def loss_of(work: Work, entry: Entry | None, text: str | None) -> Loss:
    chosen = [entry.id, *conflict_copies(work.tx, [entry.id])] if entry else []
    erasure = Erasure(chosen, with_words=True, texts=[text] if text else [])
    _, going, traces = plan(work.tx, erasure._replace(asked_in=work.project_id))
    ids = list(dict.fromkeys([*chosen, *(each.id for each in going)]))
    erased, cut = _cards(work, ids), _cards(work, list(traces.cuts))
    return Loss(
        erased,
        [Cut(card, traces.cuts[card.entry.id](card.entry).content) for card in cut],
        len(ids) + len(traces.cuts) - len(erased) - len(cut),
        [space.name for space in spaces_holding(work.tx, [*ids, *traces.cuts])],
    )


def _cards(work: Work, ids: Sequence[str]) -> list[Card]:
    seen = work.tx.entries.find(EVERY_ENTRY._replace(ids=ids[:LIST_ITEMS]))
    return cards(work, sorted(seen, key=lambda entry: ids.index(entry.id)))

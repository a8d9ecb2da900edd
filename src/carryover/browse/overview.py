"""What the agents of a project know."""

from typing import NamedTuple

from carryover.briefing.wake import briefing
from carryover.browse.cards import Card, Page, cards, filed, here
from carryover.entries.context import Work
from carryover.entries.retrieve import listed
from carryover.model.limits import BRIEFING_CHARS, PAGE_ROWS
from carryover.model.records import KNOWLEDGE
from carryover.text.tiers import is_vouched

_RULES_SHOWN = 3
_LATEST_SHOWN = 6


class Overview(NamedTuple):
    briefing: str
    # Those with a guard first, and the project's before the global.
    rules: Page[Card]
    latest: list[Card]


def overview(work: Work) -> Overview:
    latest = work.tx.entries.latest(here(work)._replace(kinds=KNOWLEDGE), _LATEST_SHOWN)
    return Overview(briefing(work, BRIEFING_CHARS).text, _rules(work), cards(work, latest))


def _rules(work: Work) -> Page[Card]:
    guarding = listed(work, here(work)._replace(concern="guarding"), "important", PAGE_ROWS)
    rules = here(work)._replace(kinds=["constraint", "preference"])
    stated = listed(work, rules, "important", PAGE_ROWS, keep=is_vouched)
    stated.sort(key=lambda row: row.entry.scope == "global")
    rows = list({row.entry.id: row for row in (*guarding, *stated)}.values())
    # What can stop an agent is not left for another page to show.
    shown = max(_RULES_SHOWN, len(guarding))
    return Page(filed(work, rows[:shown]), len(rows) > shown)

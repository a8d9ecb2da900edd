"""Checking a run's memories against the messages that they quote, and saving them."""

from collections.abc import Sequence
from typing import NamedTuple

from carryover.arguments.consolidate import HandoffArguments, MemoryArguments
from carryover.consolidation.excerpts import GAP
from carryover.consolidation.quotes import find_quote
from carryover.entries.context import Work
from carryover.entries.drafts import draft_of
from carryover.entries.order import newest_first
from carryover.entries.references import find_own
from carryover.entries.save import Draft, change, confirm, save, supersede
from carryover.model.errors import InvalidInput
from carryover.model.filters import EntryFilter
from carryover.model.ids import id_prefix, short_id
from carryover.model.records import EVENTS, Entry
from carryover.model.replies import Reply, compact
from carryover.text.pasted import typed_parts
from carryover.text.tiers import is_guessed, is_vouched

DISTILLED = "distilled"

_RULES = ("constraint", "preference")
_FINDINGS = ("fact", "pattern", "error")
# Saying a thing again raises it above the rest. The highest importance is the user's to give.
_CONFIRMED_IMPORTANCE = 4


class Checked(NamedTuple):
    draft: Draft
    confirms: str | None


def check_memory(work: Work, memory: MemoryArguments, messages: Sequence[Entry]) -> Checked:
    cited = [_message(reference, messages) for reference in memory.from_]
    turn, quote, by = _quoted(memory, cited, messages)
    if by != "user" and (memory.kind not in _FINDINGS or memory.guard):
        raise InvalidInput(
            f"quote: a {'guard' if memory.kind in _FINDINGS else memory.kind} needs words that the "
            "user typed, and these are the agent's or were pasted. Quote the user, or if it is "
            f"something that was found out, save it as a plain {' or '.join(_FINDINGS)}."
        )
    scope = (by == "user" and memory.scope) or "project"
    draft = draft_of(work, memory.model_copy(update={"scope": scope}), turn.session)
    entry = draft.entry._replace(
        origin=DISTILLED,
        quote=quote,
        by=by,
        at=turn.at,
        channel=draft.entry.channel or turn.channel,
        derived_from=tuple(dict.fromkeys(each.id for each in cited)),
        # What the user wants doesn't wait for a branch to be merged.
        branch=None if by == "user" else turn.branch,
        commit=None if by == "user" else turn.commit,
    )
    for old in entry.supersedes:
        if reason := why_irreplaceable(find_own(work, old, "supersedes"), entry):
            raise InvalidInput(f"supersedes: {short_id(old)} {reason}. Leave it out of supersedes.")
    confirmed = find_own(work, memory.confirms, "confirms") if memory.confirms else None
    if confirmed and (confirmed.kind in EVENTS or confirmed.id in entry.supersedes):
        raise InvalidInput("confirms: give the id of an entry in known that says the same.")
    return Checked(draft._replace(entry=entry), confirmed.id if confirmed else None)


def save_memory(work: Work, memory: Checked) -> Reply:
    entry = memory.draft.entry
    # A view of its own, so that only these changes count as the session's.
    work = work._replace(tx=work.tx.seen_from(work.project_id))
    work.tx.attribute_to(entry.session or "")
    known = work.tx.entries.first(EntryFilter(ids=[memory.confirms])) if memory.confirms else None
    # What the user says needs an entry of its own if so far only others have said it.
    is_enough = known and (entry.by != "user" or is_vouched(known))
    if known and is_enough and not entry.supersedes:
        return _confirm(work, known, entry)
    if _was_taken_back(work, entry):
        return {"action": "refused"}
    draft = _in_order_of_time(work, memory.draft)
    guess = known if known and is_guessed(known) and entry.by == "user" else None
    saved = save(work, draft._replace(dedup=draft.dedup and known is guess))
    if guess and guess.id != saved.entry.id:
        # A phrase rule cut it out of a prompt, and the run has worded it to stand alone.
        supersede(work, guess, saved.entry)
    if saved.action == "duplicate":
        return _confirm(work, saved.entry, entry)
    action = saved.action if saved.entry.status == "active" else "outdated"
    return _result(saved.entry, action) | compact(
        superseded=[short_id(old) for old in saved.superseded], redacted=saved.redacted
    )


def rewrite_handoff(work: Work, given: HandoffArguments, messages: Sequence[Entry]) -> None:
    """It goes with any message that its author could have drawn on."""
    sources = [turn for turn in messages if _is_meant(turn.session, given.session)]
    where = EntryFilter(roles=["handoff"], session=sources[0].session) if sources else None
    if not (handoff := where and work.tx.entries.first(where)):
        raise InvalidInput("session is none of this run's that has a handoff. Leave it out.")
    derived_from = tuple(dict.fromkeys([*handoff.derived_from, *(turn.id for turn in sources)]))
    change(work, handoff._replace(content=given.content, derived_from=derived_from), "rewritten")


def why_irreplaceable(old: Entry, new: Entry) -> str | None:
    """What keeps a run from retiring one entry in favour of another."""
    if old.pinned or old.origin.startswith("team:") or old.kind in EVENTS:
        return "is pinned, a teammate's or a record of what happened"
    if not is_vouched(new) and is_vouched(old) and (old.by == "user" or old.kind not in _FINDINGS):
        return "can be replaced only by the user's own words"
    if old.project != new.project and "project" in (old.scope, new.scope):
        return "belongs to another project, or holds in others too"
    return None


def _message(reference: str, messages: Sequence[Entry]) -> Entry:
    for turn in messages:
        if _is_meant(turn.id, reference):
            return turn
    raise InvalidInput("from: give the entry_id of a message in this run's conversations.")


def _is_meant(full_id: str | None, reference: str) -> bool:
    prefix = id_prefix(reference)
    return bool(full_id and prefix and full_id.startswith(prefix))


def _quoted(
    memory: MemoryArguments, cited: Sequence[Entry], messages: Sequence[Entry]
) -> tuple[Entry, str, str]:
    """The message that has the quote, the words as it has them, and whose they are."""
    for turn in cited:
        for part in _own_words(turn, is_rule=memory.kind in _RULES):
            if quote := find_quote(memory.quote, part):
                return turn, quote, "user"
    for turn in cited:
        if quote := find_quote(memory.quote, turn.content):
            return turn, quote, "assistant" if turn.by == "assistant" else "pasted text"
    if other := next((t for t in messages if find_quote(memory.quote, t.content)), None):
        raise InvalidInput(f"quote is in {short_id(other.id)}, so give that id in from.")
    raise InvalidInput(
        f"quote is not in {', '.join(short_id(turn.id) for turn in cited)}. Copy a few words or a "
        f"sentence from it exactly, with its spelling, in one piece and not across{GAP.rstrip()}."
    )


def _own_words(turn: Entry, *, is_rule: bool) -> list[str]:
    """The agent's question is a part of the user's choice, but can't word a rule for them."""
    if turn.by != "user":
        return []
    if is_rule and turn.metadata.get("question"):
        return [part.partition("Asked: ")[0] for part in turn.content.split("\nAnswer: ")[1:]]
    return typed_parts(turn.content)


def _was_taken_back(work: Work, entry: Entry) -> bool:
    """A turn is read again after an undo or a change, and must not bring such a memory back."""
    made = (other for turn in entry.derived_from for other in work.tx.entries.derived_from(turn))
    is_retracted = any(e.status == "retracted" and e.quote == entry.quote for e in made)
    return is_retracted or work.tx.erasure.is_forgotten(content=entry.content)


def _in_order_of_time(work: Work, draft: Draft) -> Draft:
    """History is read newest first, so what a memory would replace may be what replaced it."""
    entry = draft.entry
    others = work.tx.entries.find(EntryFilter(ids=entry.supersedes))
    newer = [other for other in others if newest_first(work.tx, [other, entry])[0] is other]
    if not newer:
        return draft
    successor = newest_first(work.tx, newer)[0]
    older = tuple(other.id for other in others if other not in newer)
    outdated = entry._replace(status="superseded", superseded_by=successor.id, supersedes=older)
    return draft._replace(entry=outdated, dedup=False)


def _confirm(work: Work, known: Entry, repeat: Entry) -> Reply:
    """The agent confirms only its own findings, and no conversation confirms itself."""
    if repeat.by == "user" and is_guessed(known):
        known = change(work, known._replace(verified=work.now), "verified")
    elif known.session == repeat.session or repeat.by not in ("user", known.by):
        return _result(known, "duplicate")
    raised = known._replace(importance=max(known.importance, _CONFIRMED_IMPORTANCE))
    return _result(confirm(work, raised, repeat.session, repeat.at or work.now), "confirmed")


def _result(entry: Entry, action: str) -> Reply:
    return {"entry_id": short_id(entry.id), "action": action}

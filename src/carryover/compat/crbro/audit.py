"""`crbro_audit`."""

from collections import defaultdict

from carryover.arguments.base import Arguments, Effects
from carryover.compat.crbro import lines
from carryover.compat.crbro.budget import fitted
from carryover.compat.crbro.days import log_id
from carryover.compat.crbro.neurons import Brain
from carryover.compat.declare import INTEGER, STRING, array_of, object_of
from carryover.memory import Memory
from carryover.model.ids import short_id
from carryover.model.records import EVENTS, Entry
from carryover.model.replies import Reply, day
from carryover.text.scrubber import Scrubber

_IDS_SHOWN = 20
_KINDS = array_of(STRING)

OUTPUT_SCHEMA = object_of(
    dict.fromkeys(("neurons_affected", "facts_affected", "sessions_affected"), INTEGER)
    | {
        "findings": array_of(object_of({"neuron_id": STRING, "name": STRING, "kinds": _KINDS})),
        "session_findings": array_of(object_of({"session_id": STRING, "kinds": _KINDS})),
        "message": STRING,
    }
)


class AuditArguments(Arguments):
    """Look through every version of every entry for credentials that were stored before their kind
    was recognised. Changes nothing. Returns where they are and their kinds, never their values.
    """

    effects = Effects(read_only=True)


def audit(memory: Memory, given: AuditArguments) -> Reply:
    brain = Brain(memory)
    held = memory.admin.maintain(dry_run=True, limit=2**31).get("credentials", [])
    kinds = {row["entry_id"]: row["kinds"] for row in held if "entry_id" in row}
    by_neuron, by_day = defaultdict[str, list[Entry]](list), defaultdict[str, list[Entry]](list)
    # Only the entries that this caller may see.
    for entry in brain.records.with_ids(kinds).values():
        group = by_day[log_id(entry)] if entry.kind in EVENTS else by_neuron[brain.of(entry).id]
        group.append(entry)

    def where(entries: list[Entry]) -> Reply:
        ids = [short_id(entry.id) for entry in entries]
        return {
            "kinds": sorted({k for one in ids for k in kinds[one]}),
            "entry_ids": ids[:_IDS_SHOWN],
        }

    reply = {
        "neurons_affected": len(by_neuron),
        "facts_affected": sum(map(len, by_neuron.values())),
        "findings": [
            {"neuron_id": neuron, "name": Scrubber().text(brain.of(entries[0]).name)}
            | lines.counts(entry.kind for entry in entries)
            | where(entries)
            for neuron, entries in by_neuron.items()
        ],
        "sessions_affected": len(by_day),
        "session_findings": [
            {"session_id": log, "date": day(entries[0].at)} | where(entries)
            for log, entries in by_day.items()
        ],
        "message": "Rotate each credential, then erase its entries with `carryover forget`."
        if by_neuron or by_day
        else "No entry holds a credential.",
    }
    return fitted(reply, "`carryover maintain` lists them all.")

"""`crbro_audit`."""

from collections import defaultdict

from carryover.admin.maintain import credentials_held
from carryover.arguments.base import Arguments, Effects
from carryover.compat.crbro.budget import fitted
from carryover.compat.crbro.days import log_id
from carryover.compat.crbro.entries import counts
from carryover.compat.crbro.neurons import Brain
from carryover.compat.declaring import INTEGER, STRING, array_of, object_of
from carryover.entries.context import Context
from carryover.entries.references import find_entry
from carryover.model.ids import short_id
from carryover.model.records import EVENTS, Entry
from carryover.model.replies import Reply, day
from carryover.text.scrubbing import Scrubber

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

# An entry, and the kinds of credential in it.
_Findings = list[tuple[Entry, list[str]]]


class AuditArguments(Arguments):
    """Look through every version of every entry for credentials that were stored before their kind
    was recognised. Changes nothing. Returns where they are and their kinds, never their values.
    """

    effects = Effects(read_only=True)


def audit(context: Context, given: AuditArguments) -> Reply:
    by_neuron: dict[str | None, _Findings] = defaultdict(list)
    by_day: dict[str, _Findings] = defaultdict(list)
    with context.read() as work:
        brain = Brain(work)
        for found in credentials_held(work):
            if "entry_id" in found:
                entry = find_entry(work, found["entry_id"], "entries")
                if entry.kind in EVENTS:
                    by_day[log_id(entry)].append((entry, found["kinds"]))
                else:
                    by_neuron[brain.of(entry.topic).id].append((entry, found["kinds"]))
    reply = {
        "neurons_affected": len(by_neuron),
        "facts_affected": sum(map(len, by_neuron.values())),
        "findings": [_of_neuron(brain, findings) for findings in by_neuron.values()],
        "sessions_affected": len(by_day),
        "session_findings": [
            {"session_id": log, "date": day(findings[0][0].at)} | _where(findings)
            for log, findings in by_day.items()
        ],
        "message": "Rotate each credential, then erase its entries with `carryover forget`."
        if by_neuron or by_day
        else "No entry holds a credential.",
    }
    return fitted(reply, "`carryover maintain` lists them all.")


def _of_neuron(brain: Brain, findings: _Findings) -> Reply:
    neuron = brain.of(findings[0][0].topic)
    named = {"neuron_id": neuron.id, "name": Scrubber().text(neuron.name)}
    return named | counts(entry.kind for entry, _ in findings) | _where(findings)


def _where(findings: _Findings) -> Reply:
    return {
        "kinds": sorted({kind for _, kinds in findings for kind in kinds}),
        "entry_ids": [short_id(entry.id) for entry, _ in findings[:_IDS_SHOWN]],
    }

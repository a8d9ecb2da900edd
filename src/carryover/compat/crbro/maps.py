"""`crbro_map`."""

from pydantic import Field

from carryover.arguments.base import Arguments, Effects
from carryover.arguments.types import Name, Note, Offset
from carryover.compat.crbro import lines
from carryover.compat.crbro.neurons import Brain, Neuron
from carryover.memory import Memory
from carryover.model.changes import Revise, Save
from carryover.model.filters import EntryFilter
from carryover.model.records import Entry
from carryover.model.replies import ROWS_CHARS, Reply, clipped, compact, instant


class MapArguments(Arguments):
    """Read or replace a neuron's map: the one overview of how its system is put together and what
    to watch for. Read it before changing that system, and rewrite it afterwards. Earlier maps stay
    in its history.
    """

    effects = Effects(destructive=True, idempotent=True)

    neuron: Name = Field(description="Id or name. Writing to a new name makes the neuron.")
    content: Note | None = Field(None, description="The whole new map; empty clears it.")
    domain: Name | None = Field(None, description="A field of work, for a neuron that has none.")
    char_offset: Offset = Field(0, description="Where to go on in a long map.")


def map_(memory: Memory, given: MapArguments) -> Reply:
    brain = Brain(memory)
    if given.content and given.neuron:
        neuron = brain.get_or_new(given.neuron, fuzzy=True)
        return _write(brain, neuron, given.content, given.domain)
    neuron = brain.find(given.neuron, "neuron", fuzzy=True)
    # The one that applies here, or else another project's.
    maps: Reply = {"topics": neuron.topic_ids, "kinds": ["map"], "roles": [None]}
    places = (brain.caller.applying._replace(**maps), EntryFilter(**maps))
    row = next((row for where in places for row in brain.records.listed(where, "newest", 1)), None)
    reply: Reply = {"neuron_id": neuron.id}
    if given.content is not None:
        brain.records.write([Revise(row.entry.id, verdict="retracted")] if row else [])
        return reply | {"action": "cleared", "updated": instant(brain.now), "length": 0}
    if row is None:
        return reply | {"map": None, "message": "No map yet. Give content."}
    text = clipped(row.entry.content[given.char_offset :], ROWS_CHARS)
    end = given.char_offset + len(text)
    reply |= {"map": text, "updated": instant(row.entry.at), "by": row.entry.by}
    more = compact(next_char_offset=end < len(row.entry.content) and end)
    return reply | lines.labels(row) | lines.ageing(row, brain.now) | more


def _write(brain: Brain, neuron: Neuron, content: str, domain: str | None) -> Reply:
    changes, topic = brain.opened(neuron, domain)
    written = brain.records.write([*changes, Save(Entry("", content, "map"), topic)])
    return compact(
        neuron_id=neuron.id,
        action="updated" if neuron.topics else "created",
        updated=instant(written.stored[0].entry.at),
        length=len(written.stored[0].entry.content),
        redacted=written.redacted,
    )

"""`crbro_map`."""

from pydantic import Field

from carryover.arguments.base import Arguments, Effects
from carryover.arguments.types import Name, Note, Offset
from carryover.compat.crbro.entries import origin_of
from carryover.compat.crbro.learn import filed
from carryover.compat.crbro.neurons import Brain, Neuron
from carryover.entries.context import Context, Work
from carryover.entries.save import Draft, new_entry, save
from carryover.entries.statuses import retire
from carryover.entries.topic_edits import map_among
from carryover.model.errors import InvalidArgument
from carryover.model.records import Entry
from carryover.model.replies import ROWS_CHARS, Reply, clipped, compact, instant
from carryover.text.scrubbing import Scrubber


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


def map_(context: Context, given: MapArguments) -> Reply:
    if given.content is None:
        with context.read() as work:
            return _read(work, Brain(work).find(given.neuron, "neuron", fuzzy=True), given)
    with context.write() as work:
        reply = _write(work, given.content, given) if given.content else _clear(work, given)
    context.catch_up()
    return reply


def _map_of(work: Work, neuron: Neuron) -> Entry | None:
    """The one that applies here, or else another project's."""
    maps = neuron.entries._replace(kinds=["map"], roles=[None])
    here = work.applying._replace(topics=maps.topics, kinds=maps.kinds, roles=maps.roles)
    return map_among(work, here) or map_among(work, maps)


def _read(work: Work, neuron: Neuron, given: MapArguments) -> Reply:
    entry = _map_of(work, neuron)
    if entry is None:
        return {"neuron_id": neuron.id, "map": None, "message": "No map yet. Give content."}
    text = clipped(entry.content[given.char_offset :], ROWS_CHARS)
    end = given.char_offset + len(text)
    return (
        {"neuron_id": neuron.id, "map": text, "updated": instant(entry.at), "by": entry.by}
        | origin_of(entry)
        | compact(next_char_offset=end if end < len(entry.content) else None)
    )


def _write(work: Work, content: str, given: MapArguments) -> Reply:
    if not given.neuron:
        raise InvalidArgument("neuron is required: a neuron's id or name.")
    name = Scrubber().text(given.neuron)
    neuron = Brain(work).get(name, fuzzy=True) or Neuron.called(name)
    entry = new_entry(work, content, "map")._replace(session=work.session().id)
    saved = save(work, Draft(entry, filed(work, neuron, entry, given.domain).topics[0].name))
    return compact(
        neuron_id=neuron.id,
        action="updated" if neuron.topics else "created",
        updated=instant(saved.entry.at),
        length=len(saved.entry.content),
        redacted=saved.redacted,
    )


def _clear(work: Work, given: MapArguments) -> Reply:
    neuron = Brain(work).find(given.neuron, "neuron", fuzzy=True)
    if entry := _map_of(work, neuron):
        retire(work, [entry], "retracted")
    return {"neuron_id": neuron.id, "action": "cleared", "updated": instant(work.now), "length": 0}

"""`crbro_connect`."""

from typing import Literal

from pydantic import Field

from carryover.arguments.base import Arguments
from carryover.arguments.types import Choice, Name
from carryover.compat.crbro.neurons import Brain
from carryover.compat.declare import Fraction
from carryover.memory import Memory
from carryover.model.changes import Untie
from carryover.model.errors import InvalidInput
from carryover.model.heat import DEAD_STRENGTH
from carryover.model.replies import Reply, compact

_Type = Literal["dependency", "causal", "temporal", "conceptual", "hierarchy", "alternative"]


class ConnectArguments(Arguments):
    """Link two neurons, so that crbro_inspect shows each beside the other, or unlink them. Linking
    again strengthens a link; unused, it fades. Returns synapse_id, action and strength.
    """

    source: Name = Field(alias="from", description="A neuron's id.")
    to: Name = Field(description="Another's.")
    action: Choice[Literal["connect", "disconnect"]] = Field("connect")
    type: Choice[_Type] | None = Field(None, description="Default conceptual.")
    strength: Fraction | None = Field(None, description="Default 0.5.")
    context: Name | None = Field(None, description="What ties them.")


def connect(memory: Memory, given: ConnectArguments) -> Reply:
    brain = Brain(memory)
    one, other = brain.find(given.source, "from"), brain.find(given.to, "to")
    if one.id == other.id:
        raise InvalidInput("to is the same neuron as from. Give two different ones.")
    pairs = [[ours, theirs] for ours in one.topic_ids for theirs in other.topic_ids]
    links = {frozenset(link[:2]): link for link in brain.records.links()}
    linked = [pair for pair in pairs if frozenset(pair) in links]
    names = sorted(neuron.id.partition("_")[2] for neuron in (one, other))
    reply = {"synapse_id": f"syn_{'__'.join(names)}"}
    if given.action == "disconnect":
        brain.records.write([Untie(links[frozenset(pair)]) for pair in linked])
        return reply | {"action": "disconnected" if linked else "absent", "removed": bool(linked)}
    done = memory.link(
        topics=(linked or pairs)[0],
        type=given.type or (None if linked else "conceptual"),
        strength=None if given.strength is None else max(given.strength, DEAD_STRENGTH),
        note=given.context,
    )
    action = "strengthened" if linked else "created"
    return reply | compact(action=action, strength=done["strength"], redacted=done.get("redacted"))

"""Neurons that go to a team space, where a change reaches other people."""

from carryover.compat.crbro.neurons import Neuron
from carryover.entries.context import Work
from carryover.entries.membership import sharing_spaces
from carryover.model.errors import InvalidInput
from carryover.model.replies import Reply, compact


def shared_in(work: Work, neuron: Neuron) -> list[str]:
    return sorted({name for topic in neuron.topic_ids for name in sharing_spaces(work.tx, topic)})


def shared_warning(work: Work, neuron: Neuron) -> Reply:
    spaces = ", ".join(shared_in(work, neuron))
    return compact(shared_warning=spaces and f"Shared in {spaces}: teammates get this change too.")


def refuse_if_shared(work: Work, argument: str, *neurons: Neuron) -> None:
    """Moving entries into one would publish them unseen, and emptying one empties the team's."""
    for neuron in neurons:
        if spaces := shared_in(work, neuron):
            raise InvalidInput(
                f"{argument}: {neuron.id} is shared in {', '.join(spaces)}. "
                "Unshare it with crbro_share first."
            )

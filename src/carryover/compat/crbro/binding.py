"""Which neurons are a project's: those that `crbro_boot` bound to it, or else its own topics."""

from collections.abc import Sequence

from carryover.compat.crbro.neurons import Brain, Neuron, mark
from carryover.entries.context import Work


def _projects_of(neuron: Neuron) -> list[str]:
    projects = neuron.field("projects")
    return list(map(str, projects)) if isinstance(projects, list) else []


def is_common(neuron: Neuron) -> bool:
    """Whether its lessons hold in every project."""
    return neuron.type in ("tech", "process") and not _projects_of(neuron)


def bound(work: Work, brain: Brain) -> list[Neuron]:
    """Empty without a binding. The project's topics from other tools count as bound."""
    explicit = [neuron for neuron in brain.live if work.project_id in _projects_of(neuron)]
    others = (n for n in own(work, brain) if not n.field("id") and not _projects_of(n))
    return [*explicit, *others] if explicit else []


def own(work: Work, brain: Brain) -> list[Neuron]:
    """Each with this project's topic alone, since other projects may have one of its name."""
    return [
        neuron._replace(topics=(topic,))
        for neuron in (brain.live if work.project_id else ())
        for topic in neuron.topics
        if topic.project == work.project_id
    ]


def bind(work: Work, brain: Brain, references: Sequence[str]) -> list[str]:
    """Replace the project's binding. Returns the references that name no neuron."""
    found = {reference: brain.get(reference) for reference in references}
    wanted = {neuron.id for neuron in found.values() if neuron}
    for neuron in brain.known:
        before = _projects_of(neuron)
        if (neuron.id in wanted) != (work.project_id in before):
            mark(work, neuron, projects=sorted(set(before) ^ {work.project_id or ""}))
    return [reference for reference, neuron in found.items() if neuron is None]

"""Topics as neurons.

crbro has one brain where Carryover has projects, so a neuron is every visible topic of its name.
What only crbro knows of one (its id, its type, the projects that bind it) is in their metadata.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple, TypeVar, get_args

from carryover.arguments.base import shown
from carryover.compat.crbro.naming import NeuronType, guessed_type, likeness, slug
from carryover.compat.looking import own_fields
from carryover.entries.context import Work
from carryover.entries.namesakes import edit_each, namesake_for
from carryover.entries.topics import GENERAL
from carryover.model.errors import InvalidInput, NotFound
from carryover.model.filters import EntryFilter
from carryover.model.heat import DEAD_STRENGTH, current_strength, heat
from carryover.model.ids import id_prefix
from carryover.model.records import KNOWLEDGE, Entry, Link, Session, Topic
from carryover.model.replies import Reply, compact, instant

SYSTEM = "crbro"
NO_DOMAIN = "general"

# Goals are crbro's open items, which belong to no neuron.
HELD = tuple(kind for kind in KNOWLEDGE if kind != "goal")

_Record = TypeVar("_Record", Entry, Session, Topic)


def with_fields(record: _Record, **changes: Any) -> _Record:
    """The record with crbro's own fields changed. An empty value removes one."""
    others = {name: value for name, value in record.metadata.items() if name != SYSTEM}
    fields = compact(**own_fields(record, SYSTEM) | changes)
    return record._replace(metadata=others | ({SYSTEM: fields} if fields else {}))


class Neuron(NamedTuple):
    id: str
    name: str
    # The caller's project's first. None yet for a neuron that is about to be made.
    topics: tuple[Topic, ...] = ()

    @classmethod
    def called(cls, name: str) -> "Neuron":
        return cls(f"{guessed_type(name)}_{slug(name)}", name)

    @property
    def type(self) -> str:
        named = self.field("type") or self.id.partition("_")[0]
        return named if named in get_args(NeuronType) else "project"

    @property
    def domain(self) -> str:
        return next((topic.domain for topic in self.topics if topic.domain), NO_DOMAIN)

    @property
    def summary(self) -> str:
        return next((topic.summary for topic in self.topics if topic.summary), "")

    @property
    def touched(self) -> datetime | None:
        return max((topic.touched or topic.created for topic in self.topics), default=None)

    @property
    def topic_ids(self) -> list[str]:
        return [topic.id for topic in self.topics]

    @property
    def entries(self) -> EntryFilter:
        return EntryFilter(topics=self.topic_ids, kinds=HELD)

    def field(self, name: str) -> Any:
        values = (own_fields(topic, SYSTEM).get(name) for topic in self.topics)
        return next(filter(None, values), None)


class Synapse(NamedTuple):
    ends: tuple[Neuron, Neuron]
    link: Link
    strength: float


class Brain:
    """The neurons that a transaction sees, as they were when it first looked."""

    def __init__(self, work: Work) -> None:
        self._work = work
        self._by_id = _grouped(work)
        self._by_topic = {topic: n for n in self._by_id.values() for topic in n.topic_ids}

    def of(self, topic_id: str | None) -> Neuron:
        return self._by_topic.get(topic_id or "") or Neuron.called(GENERAL)

    def holding(self, topic_ids: Iterable[str | None]) -> list[Neuron]:
        return list({n.id: n for t in topic_ids if (n := self._by_topic.get(t or ""))}.values())

    @cached_property
    def known(self) -> list[Neuron]:
        """With the archived ones, and without those that were forgotten."""
        return [neuron for neuron in self._by_id.values() if self._exists(neuron)]

    @cached_property
    def live(self) -> list[Neuron]:
        return [neuron for neuron in self.known if not neuron.field("archived")]

    def get(self, reference: str, *, fuzzy: bool = False) -> Neuron | None:
        """By id or name, forgotten or not."""
        if neuron := self._by_id.get(reference):
            return neuron
        wanted, prefix = slug(reference), id_prefix(reference)
        for neuron in self._by_id.values():
            is_topic = prefix and any(topic.startswith(prefix) for topic in neuron.topic_ids)
            if is_topic or wanted in (slug(neuron.name), neuron.id.partition("_")[2]):
                return neuron
        alike = [(likeness(wanted, slug(n.name)), n.id) for n in self.known] if fuzzy else []
        score, nearest = max(alike, default=(0, ""))
        return self._by_id[nearest] if score else None

    def find(self, reference: str | None, argument: str, *, fuzzy: bool = False) -> Neuron:
        if not reference:
            raise InvalidInput(f"{argument} is required: a neuron's id or name.")
        neuron = self.get(reference, fuzzy=fuzzy)
        if neuron is None or self.is_forgotten(neuron):
            raise NotFound(
                f"{argument}: there is no neuron {shown(reference)}. "
                "List them with crbro_inspect, view neurons."
            )
        return neuron

    def is_forgotten(self, neuron: Neuron) -> bool:
        """Until it is restored, or any tool saves in it again."""
        return bool(neuron.field("forgotten")) and not self._work.tx.entries.first(neuron.entries)

    @cached_property
    def synapses(self) -> list[Synapse]:
        """One for each pair of live neurons that is linked, the strongest first."""
        live = {topic: neuron for neuron in self.live for topic in neuron.topic_ids}
        found = [
            Synapse(ends, link, current_strength(link, self._work.now))
            for link in self._work.tx.links.touching(list(live))
            if link.source in live and link.target in live
            if (ends := (live[link.source], live[link.target]))[0].id != ends[1].id
        ]
        pairs: dict[frozenset[str], Synapse] = {}
        for synapse in sorted(found, key=lambda synapse: -synapse.strength):
            if synapse.strength >= DEAD_STRENGTH:
                pairs.setdefault(frozenset(end.id for end in synapse.ends), synapse)
        return list(pairs.values())

    def heat(self, neuron: Neuron) -> float:
        links = self._degrees[neuron.id]
        return max((heat(topic, links, self._work.now) for topic in neuron.topics), default=0.0)

    def hottest(self, neurons: Iterable[Neuron]) -> list[Neuron]:
        return sorted(neurons, key=lambda neuron: -self.heat(neuron))

    def row(self, neuron: Neuron) -> Reply:
        return {
            "id": neuron.id,
            "name": neuron.name,
            "domain": neuron.domain,
            "type": neuron.type,
            "heat": self.heat(neuron),
            "last_accessed": instant(neuron.touched),
        }

    @cached_property
    def _degrees(self) -> Counter[str]:
        return Counter(end.id for synapse in self.synapses for end in synapse.ends)

    def _exists(self, neuron: Neuron) -> bool:
        """The topic that goals fall into is no neuron for holding them."""
        if neuron.field("forgotten") or neuron.name == GENERAL:
            return self._work.tx.entries.first(neuron.entries) is not None
        return True


def mark(work: Work, neuron: Neuron, **fields: Any) -> None:
    edit_each(work, neuron.topic_ids, lambda topic: with_fields(topic, **fields))


def topic_for(work: Work, neuron: Neuron, entry: Entry) -> Topic:
    """The neuron's topic where an entry belongs, made if need be. Writing revives a neuron."""
    mark(work, neuron, archived=None, forgotten=None)
    domain = None if neuron.domain == NO_DOMAIN else neuron.domain
    own = {SYSTEM: {"id": neuron.id, "type": neuron.type}}
    return namesake_for(work, entry, neuron.topics, name=neuron.name, domain=domain, metadata=own)


def _grouped(work: Work) -> dict[str, Neuron]:
    topics = sorted(work.tx.topics.all(), key=lambda topic: topic.project != work.project_id)
    stored = {topic.id: own_fields(topic, SYSTEM).get("id") for topic in topics}
    by_name = {slug(topic.name): stored[topic.id] for topic in topics if stored[topic.id]}
    groups: dict[str, list[Topic]] = defaultdict(list)
    for topic in topics:
        known_as = stored[topic.id] or by_name.get(slug(topic.name))
        groups[str(known_as or Neuron.called(topic.name).id)].append(topic)
    return {key: Neuron(key, group[0].name, tuple(group)) for key, group in groups.items()}

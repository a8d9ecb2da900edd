"""Topics as neurons.

crbro has one brain where Carryover has projects, so a neuron is every visible topic of its name.
What only crbro knows of one (its id, its type, the projects that bind it) is in their metadata.
"""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple, get_args

from carryover.arguments.base import shown
from carryover.compat.crbro.names import NeuronType, guessed_type, likeness, slug
from carryover.compat.rows import own_fields
from carryover.memory import Memory
from carryover.model.changes import Change, ReviseTopic
from carryover.model.errors import InvalidInput, NotFound
from carryover.model.filters import EntryFilter
from carryover.model.heat import DEAD_STRENGTH, current_strength, heat
from carryover.model.ids import id_prefix
from carryover.model.records import KNOWLEDGE, Entry, Link, Metadata, Session, Topic
from carryover.model.replies import Reply, compact, instant
from carryover.text.scrubber import Scrubber

# The topic of what has no other, and the domain of a neuron that has none.
GENERAL = "general"
# Goals are crbro's open items, which belong to no neuron.
HELD = tuple(kind for kind in KNOWLEDGE if kind != "goal")

_SYSTEM = "crbro"


def fields_of(record: Entry | Session | Topic) -> dict[str, Any]:
    return own_fields(record, _SYSTEM)


def with_fields(record: Entry | Topic | None, **changes: Any) -> Metadata:
    """A record's metadata, with crbro's own fields changed. An empty value removes one."""
    fields = compact(**(fields_of(record) if record else {}) | changes)
    others = {k: v for k, v in record.metadata.items() if k != _SYSTEM} if record else {}
    return others | ({_SYSTEM: fields} if fields else {})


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
        return next((topic.domain for topic in self.topics if topic.domain), GENERAL)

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

    @property
    def projects(self) -> set[str]:
        """Those that `crbro_boot` has bound it to."""
        projects = self.field("projects")
        return set(map(str, projects)) if isinstance(projects, list) else set()

    @property
    def is_common(self) -> bool:
        """Whether its lessons hold in every project."""
        return self.type in ("tech", "process") and not self.projects

    def field(self, name: str) -> Any:
        return next(filter(None, (fields_of(topic).get(name) for topic in self.topics)), None)

    def marked(self, **fields: Any) -> list[Change]:
        return [ReviseTopic(t.id, {"metadata": with_fields(t, **fields)}) for t in self.topics]


class Synapse(NamedTuple):
    ends: tuple[Neuron, Neuron]
    link: Link
    strength: float


class Brain:
    """The neurons that a caller sees, as they were when it first looked."""

    def __init__(self, memory: Memory) -> None:
        self.records, self.now = memory.records, memory.now()
        self.caller = self.records.caller()
        self._by_id = _grouped(self.records.topics(), self.caller.project_id)
        self._by_topic = {topic: n for n in self._by_id.values() for topic in n.topic_ids}

    def of(self, entry: Entry) -> Neuron:
        return self._by_topic.get(entry.topic or "") or Neuron.called(GENERAL)

    def holding(self, topic_ids: Iterable[str | None]) -> list[Neuron]:
        return list({n.id: n for t in topic_ids if (n := self._by_topic.get(t or ""))}.values())

    @cached_property
    def known(self) -> list[Neuron]:
        """With the archived ones. The topic that goals fall into is no neuron for holding them."""
        neurons = (n for n in self._by_id.values() if not self.is_forgotten(n))
        return [neuron for neuron in neurons if neuron.name != GENERAL or self.size(neuron)]

    @cached_property
    def live(self) -> list[Neuron]:
        """Without the archived ones, and the hottest first."""
        return sorted(self._unarchived, key=self.heat, reverse=True)

    @cached_property
    def own(self) -> list[Neuron]:
        """Each with this project's topic alone, since other projects may have one of its name."""
        topics = ((neuron, topic) for neuron in self.live for topic in neuron.topics)
        project = self.caller.project_id
        return [n._replace(topics=(t,)) for n, t in topics if project and t.project == project]

    @cached_property
    def bound(self) -> list[Neuron]:
        """Empty without a binding. The project's topics from other tools count as bound."""
        explicit = [neuron for neuron in self.live if self.caller.project_id in neuron.projects]
        others = (neuron for neuron in self.own if not (neuron.field("id") or neuron.projects))
        return [*explicit, *others] if explicit else []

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

    def get_or_new(self, name: str, *, fuzzy: bool = False) -> Neuron:
        name = Scrubber().text(name)
        return self.get(name, fuzzy=fuzzy) or Neuron.called(name)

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
        return bool(neuron.field("forgotten")) and not self.size(neuron)

    def size(self, neuron: Neuron) -> int:
        return sum(self._sizes.get(topic, 0) for topic in neuron.topic_ids)

    def opened(self, neuron: Neuron, domain: str | None = None) -> tuple[list[Change], Topic]:
        """What revives a neuron, and the topic to write to it by. A domain only fills a gap."""
        changes = neuron.marked(archived=None, forgotten=None)
        field = next((each for each in (neuron.domain, domain) if each and each != GENERAL), None)
        if field and neuron.domain == GENERAL:
            changes += [ReviseTopic(topic, {"domain": field}) for topic in neuron.topic_ids]
        own = with_fields(None, id=neuron.id, type=neuron.type)
        return changes, Topic("", neuron.name, self.now, domain=field, metadata=own)

    @cached_property
    def synapses(self) -> list[Synapse]:
        """One for each pair of live neurons that is linked, the strongest first."""
        live = {topic: neuron for neuron in self._unarchived for topic in neuron.topic_ids}
        found = [
            Synapse((live[link.source], live[link.target]), link, current_strength(link, self.now))
            for link in self.records.links()
            if link.source in live and link.target in live
        ]
        pairs: dict[frozenset[str], Synapse] = {}
        for synapse in sorted(found, key=lambda synapse: -synapse.strength):
            if synapse.strength >= DEAD_STRENGTH:
                pairs.setdefault(frozenset(end.id for end in synapse.ends), synapse)
        return [synapse for ends, synapse in pairs.items() if len(ends) == 2]

    def connections(self, neuron: Neuron) -> list[tuple[Neuron, Synapse]]:
        return self._connections[neuron.id]

    def heat(self, neuron: Neuron) -> float:
        links = len(self.connections(neuron))
        return max((heat(topic, links, self.now) for topic in neuron.topics), default=0.0)

    def row(self, neuron: Neuron) -> Reply:
        known_by = {"id": neuron.id, "name": neuron.name, "domain": neuron.domain}
        use = {"heat": self.heat(neuron), "last_accessed": instant(neuron.touched)}
        return known_by | {"type": neuron.type} | use

    def shared_in(self, neuron: Neuron) -> str:
        """The names of the team spaces that it goes to."""
        ours = set(neuron.topic_ids)
        return ", ".join(name for name, topics in self._shared.items() if ours & set(topics))

    def shared_warning(self, neuron: Neuron) -> str:
        spaces = self.shared_in(neuron)
        return spaces and f"Shared in {spaces}: teammates get this change too."

    def refuse_if_shared(self, argument: str, *neurons: Neuron) -> None:
        """A move into one would publish entries unseen, and emptying one empties the team's."""
        for neuron in filter(self.shared_in, neurons):
            raise InvalidInput(
                f"{argument}: {neuron.id} is shared in {self.shared_in(neuron)}. "
                "Unshare it with crbro_share first."
            )

    @cached_property
    def _unarchived(self) -> list[Neuron]:
        return [neuron for neuron in self.known if not neuron.field("archived")]

    @cached_property
    def _sizes(self) -> dict[str, int]:
        return self.records.count_by("topic", EntryFilter(kinds=HELD))

    @cached_property
    def _shared(self) -> dict[str, tuple[str, ...]]:
        return self.records.shared_topics()

    @cached_property
    def _connections(self) -> defaultdict[str, list[tuple[Neuron, Synapse]]]:
        found = defaultdict(list)
        for synapse in self.synapses:
            for near, far in (synapse.ends, synapse.ends[::-1]):
                found[near.id].append((far, synapse))
        return found


def _grouped(topics: list[Topic], project: str | None) -> dict[str, Neuron]:
    topics.sort(key=lambda topic: topic.project != project)
    by_name = {slug(t.name): stored for t in topics if (stored := fields_of(t).get("id"))}
    groups: dict[str, list[Topic]] = defaultdict(list)
    for topic in topics:
        known_as = fields_of(topic).get("id") or by_name.get(slug(topic.name))
        groups[str(known_as or Neuron.called(topic.name).id)].append(topic)
    return {key: Neuron(key, group[0].name, tuple(group)) for key, group in groups.items()}

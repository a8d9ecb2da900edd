"""crbro's memory: its folder, or the one file that its export command writes."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from carryover.model.errors import InvalidInput
from carryover.transfer.fields import memory_of
from carryover.transfer.files import json_of, list_in, mapping_in, number_in, text_in
from carryover.transfer.items import NO_PROJECT, AnyItem, End, LinkItem, ProjectItem, Skipped
from carryover.transfer.readers.crbro_neurons import Neuron, key_of
from carryover.transfer.source import Format, Source
from carryover.transfer.times import Dates

_EXPORT = "crbro-export"
_EXPORT_VERSION = 1
_FILES = {
    "projects": ["projects.json"],
    "neurons": ["cortex/*.json", "archives/*.json"],
    "synapses": ["synapses/*.json"],
    "sessions": ["hippocampus/*.json"],
    "context": ["prefrontal/active_context.json"],
}
# A day's log holds the summaries of all that day's sessions.
_BETWEEN_SUMMARIES = "\n---\n"

_Found = tuple[str, str, Mapping[str, Any]] | Skipped


def fits(source: Source) -> bool:
    return _is_folder(source.path) or source.first.get("format") == _EXPORT


def _is_folder(path: Path) -> bool:
    beside = ("manifest.json", "synapses", "hippocampus")
    has_neurons = any(path.glob("cortex/*.json"))
    return has_neurons or ((path / "cortex").is_dir() and any((path / n).exists() for n in beside))


def read(source: Source) -> Iterator[AnyItem]:
    brain, path = _Brain(source.dates), source.path
    for found in _in_folder(path) if path.is_dir() else _in_export(path):
        if isinstance(found, Skipped):
            yield found
        else:
            part, where, record = found
            yield from getattr(brain, part)(record, where)
    yield from brain.connections()


FORMAT = Format(read, fits, takes_folders=True)


def _in_folder(folder: Path) -> Iterator[_Found]:
    if not _is_folder(folder):
        raise InvalidInput(f"{folder} is no crbro folder: it has no neurons in cortex/.")
    for part, patterns in _FILES.items():
        for file in (file for pattern in patterns for file in sorted(folder.glob(pattern))):
            where = file.relative_to(folder).as_posix()
            try:
                record = mapping_in(json_of(file))
            except (InvalidInput, OSError) as error:
                yield Skipped(where, str(error))
                continue
            archived = {"archived": True} if file.parent.name == "archives" else {}
            yield part, where, {**record, **archived}


def _in_export(path: Path) -> Iterator[_Found]:
    export = mapping_in(json_of(path))
    if "neurons" not in export:
        raise InvalidInput(f"{path.name} is no crbro export: it has no neurons.")
    if (number_in(export.get("format_version")) or 0) > _EXPORT_VERSION:
        raise InvalidInput(f"{path.name} is of a later version of crbro. Import crbro's folder.")
    for part in _FILES:
        for number, record in enumerate(list_in(export.get(part))):
            yield part, f"{part}[{number}]", mapping_in(record)


class _Brain:
    """A method for each part, in the order of `_FILES`. Later ones name what earlier ones hold."""

    def __init__(self, dates: Dates) -> None:
        self._dates = dates
        self._projects: dict[str, str] = {}
        self._bound: dict[str, set[str]] = {}
        self._topics: dict[str, End] = {}
        self._connected: dict[tuple[str, str], str] = {}

    def projects(self, registry: Mapping[str, Any], where: str) -> Iterator[AnyItem]:
        for key, profile in mapping_in(registry.get("projects")).items():
            aliases = [
                *filter(None, map(text_in, list_in(mapping_in(profile).get("aliases")))),
                key,
            ]
            self._projects[key] = reference = min(aliases, key=_preference)
            yield ProjectItem(reference, [alias for alias in aliases if alias != reference], where)
            for neuron in list_in(mapping_in(profile).get("neurons")):
                self._bound.setdefault(text_in(neuron), set()).add(reference)

    def neurons(self, record: Mapping[str, Any], where: str) -> Iterator[AnyItem]:
        key = text_in(record.get("id")) or text_in(record.get("name"))
        if not key:
            yield Skipped(where, "It is no neuron: it has neither an id nor a name.")
            return
        # A neuron that several projects share applies everywhere.
        bound = self._bound.get(key, set())
        project = min(bound) if len(bound) == 1 else NO_PROJECT
        neuron = Neuron(key, record, project, where, self._dates)
        self._topics[key] = End(neuron.name, project)
        self._connected |= {(key, text_in(to)): where for to in list_in(record.get("connections"))}
        yield from neuron.items()

    def synapses(self, record: Mapping[str, Any], where: str) -> Iterator[AnyItem]:
        nodes = [text_in(node) for node in list_in(record.get("nodes"))]
        if len(nodes) != 2 or not all(node in self._topics for node in nodes):
            yield Skipped(where, "It doesn't connect two neurons that are there.")
            return
        strength = number_in(record.get("strength"))
        yield LinkItem(
            self._topics[nodes[0]],
            self._topics[nodes[1]],
            "topics",
            text_in(record.get("type")) or "conceptual",
            where,
            0.5 if strength is None else min(max(strength, 0.0), 1.0),
            self._dates.optional(record.get("decayed_at") or record.get("last_co_access"), where),
            text_in(record.get("context")) or None,
        )

    def sessions(self, record: Mapping[str, Any], where: str) -> Iterator[AnyItem]:
        touched = (self._topics.get(text_in(key)) for key in list_in(record.get("topics_touched")))
        shared = {
            "kind": "episode",
            "at": record.get("date"),
            "session": record.get("session_id"),
            "entities": [topic.name for topic in touched if topic],
        }
        for summary in text_in(record.get("summary")).split(_BETWEEN_SUMMARIES):
            key = key_of(record.get("session_id"), summary.strip())
            fields = shared | {"content": summary, "external_id": key}
            yield from memory_of(fields, where, self._dates, project=NO_PROJECT)

    def context(self, record: Mapping[str, Any], where: str) -> Iterator[AnyItem]:
        for listed in ("pending_tasks", "recently_closed"):
            for given in list_in(record.get(listed)):
                task = given if isinstance(given, dict) else {"text": given}
                closed = listed == "recently_closed" or task.get("closed")
                status = "retracted" if task.get("status") == "discarded" else "done"
                done_when = task.get("done_when")
                fields = {
                    "content": task.get("text"),
                    "kind": "goal",
                    "at": task.get("added"),
                    "due": task.get("due"),
                    "status": status if closed else "active",
                    "external_id": key_of("task", task.get("id") or task.get("text")),
                    "metadata": done_when and {"crbro": {"done_when": done_when}},
                }
                project = self._projects.get(text_in(task.get("project")), NO_PROJECT)
                retired = self._dates.optional(task.get("closed"), where)
                yield from memory_of(fields, where, self._dates, project=project, retired=retired)

    def connections(self) -> Iterator[AnyItem]:
        """A neuron lists its connections itself, which counts where a synapse's file is lost."""
        for (source, target), where in self._connected.items():
            if target in self._topics:
                ends = self._topics[source], self._topics[target]
                yield LinkItem(*ends, "topics", "conceptual", where)


def _preference(alias: str) -> int:
    """A folder that is here names a project best, and then a remote."""
    if os.path.isabs(alias):
        return 0 if os.path.isdir(alias) else 2
    return 1 if "." in alias.partition("/")[0].strip(".") and "/" in alias else 3

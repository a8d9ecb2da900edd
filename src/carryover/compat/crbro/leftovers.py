"""What crbro's miner and its early versions left in a brain, for `crbro_maintenance` to tidy."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, timedelta
from typing import NamedTuple

from carryover.compat.crbro.forget import hidden, merged
from carryover.compat.crbro.neurons import Brain
from carryover.model.changes import Change, Revise
from carryover.model.errors import InvalidInput
from carryover.model.limits import LIST_ITEMS
from carryover.model.records import Entry, Topic
from carryover.model.replies import Reply, day, local_day
from carryover.text.dates import parse_time
from carryover.text.quoting import preview
from carryover.text.sameness import fingerprint

# The miner noted each file that a word appeared in.
_BOILERPLATE = re.compile(r"(?i)(?:referenced in|mined from)(?:: .+| .+\.\w+)")
_DATE = re.compile(
    r"\b(?:\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}"
    r"|(?:\d\d?(?:st|nd|rd|th)?[- ](?:of )?[A-Za-z]{3,9}|[A-Za-z]{3,9}\.? \d\d?(?:st|nd|rd|th)?)"
    r",?[- ]\d{4})\b"
)
# So many neurons of one line, made on one day, are a bulk import. A young one may yet grow.
_BULK = 25
_SETTLED = timedelta(days=30)
_SAMPLED = 3
_SAMPLE_CHARS = 80


class Bulk(NamedTuple):
    day: str | None
    domain: str
    lines: list[Entry]

    @property
    def digest(self) -> str:
        return f"Imported notes {self.day} ({self.domain})"

    def row(self) -> Reply:
        return {
            "day": self.day,
            "domain": self.domain,
            "neurons": len(self.lines),
            "unique_entries": len({fingerprint(line.content) for line in self.lines}),
            "digest": self.digest,
            "sample": [preview(line.content, _SAMPLE_CHARS) for line in self.lines[:_SAMPLED]],
        }


def is_boilerplate(entry: Entry) -> bool:
    return entry.kind == "fact" and bool(_BOILERPLATE.fullmatch(entry.content.strip()))


def stated_dates(brain: Brain, undated: list[Entry]) -> dict[str, datetime]:
    """For each entry, the latest day in its text on which it could have been written.

    That is after its neuron was made, and before it was imported. A later day is a deadline.
    """
    found = {}
    stating = [entry for entry in undated if _DATE.search(entry.content)]
    for entry_id, (first, *_) in brain.records.history(stating).items():
        made = min((topic.created for topic in brain.of(first.entry).topics), default=brain.now)
        # A neuron that the import itself made says nothing of the time before.
        earliest = local_day(made) if local_day(made) < local_day(first.recorded) else date.min
        for stated in sorted(_dates_in(first.entry.content, brain.now)):
            if earliest <= local_day(stated) and stated <= first.recorded:
                found[entry_id] = stated
    return found


def bulk_imports(brain: Brain, entries: list[Entry]) -> list[Bulk]:
    groups = defaultdict(list)
    for entry in entries:
        neuron = brain.of(entry)
        is_alone = brain.size(neuron) == len(neuron.topics) == 1 and entry.kind == "fact"
        if not is_alone or neuron.type == "protocol" or neuron.field("archived"):
            continue
        [topic] = neuron.topics
        is_cared_for = topic.summary or topic.tags or brain.connections(neuron)
        if topic.created < brain.now - _SETTLED and not (is_cared_for or brain.shared_in(neuron)):
            groups[day(topic.created), neuron.domain].append(entry)
    bulks = (Bulk(*key, group) for key, group in groups.items() if len(group) >= _BULK)
    return [bulk for bulk in bulks if not brain.shared_in(brain.get_or_new(bulk.digest))]


def compacted(brain: Brain, bulk: Bulk) -> list[Change]:
    """Each line is kept once in its project, and is still found by the names of its neurons."""
    digest = brain.get_or_new(bulk.digest)
    if not digest.topics:
        digest = digest._replace(topics=(Topic("", digest.name, brain.now, domain=bulk.domain),))
    copies = defaultdict(list)
    for line in bulk.lines:
        copies[line.project, line.scope, fingerprint(line.content)].append(line)
    changes: list[Change] = []
    for kept, *repeats in copies.values():
        names = dict.fromkeys([*kept.tags, *(brain.of(line).name for line in (kept, *repeats))])
        changes.append(Revise(kept.id, {"tags": tuple(names)[:LIST_ITEMS]}))
        changes += merged(brain, [kept], brain.of(kept), digest) + hidden(repeats)
        changes += [mark for line in repeats for mark in brain.of(line).marked(forgotten=True)]
    return changes


def _dates_in(text: str, now: datetime) -> Iterator[datetime]:
    """One that reads two ways, such as 03/04/2026, proves nothing."""
    for written in _DATE.findall(text):
        with suppress(InvalidInput):
            yield parse_time(written, now)

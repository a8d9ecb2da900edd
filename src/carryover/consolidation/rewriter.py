"""Bringing the stored parts of a scene, a persona or a doctrine in line with a new text."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from carryover.briefing.atoms import CONSOLIDATED, may_change
from carryover.briefing.scenes import parts_of, refresh_summary
from carryover.consolidation.journal import Journal
from carryover.consolidation.tracer import Tracer
from carryover.entries.context import Work
from carryover.entries.duplicates import is_folded
from carryover.entries.order import newest_first
from carryover.entries.save import Draft, change, new_entry, save
from carryover.model.errors import InvalidInput
from carryover.model.filters import EntryFilter
from carryover.model.ids import new_id, short_id
from carryover.model.records import Entry, Topic
from carryover.model.replies import Reply, compact, fitting
from carryover.text.outlines import Part, is_summary, layout_of, parse
from carryover.text.quoting import preview
from carryover.text.sameness import fingerprint
from carryover.text.scene_parts import SCENE_PARTS, kind_of, role_of
from carryover.text.scrubber import Scrubber
from carryover.text.tiers import RULES, Charter, is_vouched, limited_to

_APPROVAL = (
    "These rules were left out, as they may come from a teammate or a tool's output. If the user "
    "wants one, they can pin its entry with `carryover revise pin`, and the next run may add it."
)

_HELD_CHARS = 4_000

_Key = tuple[str, str | None, bool]


class _Wanted(NamedTuple):
    part: Part
    # As it would be stored if it were new and had no sources.
    entry: Entry


class Rewriter:
    """A part whose text is unchanged keeps its entry. One that is left out is retired.

    `may_drop` says which parts the author saw, and so can have left out on purpose. `fields` go on
    every new entry.
    """

    def __init__(
        self, journal: Journal, tracer: Tracer, may_drop: Callable[[Entry], bool], **fields: Any
    ) -> None:
        self._journal, self._work, self._tracer = journal, journal.work, tracer
        self._may_drop = may_drop
        self._fields: dict[str, Any] = {"origin": CONSOLIDATED} | fields
        self._scrubber = Scrubber()
        self.created: list[Entry] = []
        self._needs_approval: list[Reply] = []

    def notes(self) -> Reply:
        """What the author must be told of all that was written."""
        return compact(
            redacted=list(dict.fromkeys([*self._scrubber.kinds, *self._work.tx.redacted])),
            needs_approval=fitting(self._needs_approval, _HELD_CHARS),
            hint=self._needs_approval and _APPROVAL,
        )

    def scene(self, name: str, summary: str, heat: int | None, body: str | None) -> Reply:
        """With no heat or no body, a scene keeps the one that it has."""
        work, name = self._work, self._scrubber.text(" ".join(name.split()))
        parts = [Part(self._scrubber.text(summary), "summary"), *self._parse(body or "")]
        if len(parts) > SCENE_PARTS + 1:
            raise InvalidInput(f"body is over the limit of {SCENE_PARTS} bullets. Split the scene.")
        known = work.tx.topics.named_in(work.project_id, name)
        topic = known or Topic(new_id(), name, work.now, work.project_id)
        topic = self._journal.save_scene(
            topic._replace(touched=work.now), heat or topic.scene_heat or 1
        )
        self._keep_summary_of(topic)
        wanted = [self._scene_part(topic, part, place) for place, part in enumerate(parts)]
        changes = self._reconcile(
            wanted,
            parts_of(topic),
            lambda entry: is_summary(entry) or (body is not None and self._may_drop(entry)),
        )
        refresh_summary(work.tx, topic)
        action = "updated" if known and known.scene_heat else "created"
        return {"name": topic.name, "action": action, "heat": topic.scene_heat, **changes}

    def rules(self, charter: Charter, markdown: str) -> Reply:
        if charter == "doctrine" and not self._work.project_id:
            raise InvalidInput("there is no project here to have one. Run in a project's folder.")
        parts = self._parse(markdown)
        if not parts:
            raise InvalidInput("has no rules. Write them as Markdown bullets.")
        if len(parts) > RULES:
            raise InvalidInput(f"has {len(parts)} rules, over the limit of {RULES}. Merge some.")
        wanted = [self._rule(charter, part, place) for place, part in enumerate(parts)]
        return self._reconcile(wanted, EntryFilter(roles=[charter]), self._may_drop)

    def _parse(self, markdown: str) -> list[Part]:
        return parse(self._scrubber.text(markdown))

    def _keep_summary_of(self, topic: Topic) -> None:
        """A summary that the user gave the topic goes into its history, for `undo` to find."""
        stored = self._work.tx.entries.find(parts_of(topic)._replace(with_withheld=True))
        if topic.summary and all(entry.content != topic.summary for entry in stored):
            own = self._scene_part(topic, Part(topic.summary, "summary"), 0)
            with self._journal.aside():
                save(self._work, Draft(own.entry))

    def _scene_part(self, topic: Topic, part: Part, position: int) -> _Wanted:
        entry = new_entry(self._work, part.text, kind_of(part), "project")
        layout = layout_of(part, position)
        return _Wanted(part, entry._replace(role=role_of(part), topic=topic.id, metadata=layout))

    def _rule(self, charter: Charter, part: Part, position: int) -> _Wanted:
        work = self._work
        if charter == "doctrine":
            entry = new_entry(work, part.text, "constraint", "project")
        elif project := self._project_named(limited_to(part.text)):
            entry = new_entry(work, part.text, "preference")
            entry = entry._replace(project=project, scope="project")
        else:
            entry = new_entry(work, part.text, "preference", "global")
        return _Wanted(part, entry._replace(role=charter, metadata=layout_of(part, position)))

    def _project_named(self, name: str | None) -> str | None:
        here = self._work.place.project
        if not name or self._work.place.mode == "isolated":
            return None
        if here and name.casefold() in ("project", here.name.casefold()):
            return here.id
        return next((p.id for p in self._work.tx.projects.named(name) if p.mode == "on"), None)

    def _reconcile(
        self, wanted: Sequence[_Wanted], where: EntryFilter, may_drop: Callable[[Entry], bool]
    ) -> Reply:
        where = where._replace(statuses=("active", "retracted"), with_withheld=True)
        stored = self._work.tx.entries.find(where, "written")
        in_force = self._work.tx.entries.find(
            where._replace(statuses=["active"], with_withheld=False)
        )
        known = {_key(entry): entry for entry in stored}
        unique = {_key(each.entry): each for each in reversed(wanted)}
        dropped = [
            entry
            for entry in in_force
            if _key(entry) not in unique and may_change(self._work, entry) and may_drop(entry)
        ]
        counts: Counter[str] = Counter()
        for key, each in reversed(unique.items()):
            # An isolated project has the global persona's rules, and needs no copies of them.
            old = known.get(key) or known.get((key[0], None, key[2]))
            outcome = self._keep(old, each) if old else self._add(each, dropped)
            counts[outcome] += each.part.form != "summary"
        for entry in dropped:
            if not entry.pinned:
                change(self._work, entry._replace(status="superseded"), "dropped")
                counts["retired"] += not is_summary(entry)
        return dict(+counts)

    def _add(self, wanted: _Wanted, earlier: list[Entry]) -> str:
        if self._work.tx.erasure.is_forgotten(content=wanted.part.text):
            return "refused"
        sources = self._tracer.sources(wanted.part, [e for e in earlier if not is_summary(e)])
        if wanted.entry.role in ("persona", "doctrine") and self._held_back(wanted.part, sources):
            return "held"
        entry = _tied(_inheriting(self._work, wanted.entry, sources), sources)._replace(
            **self._fields
        )
        self.created.append(save(self._work, Draft(entry)).entry)
        return "added"

    def _keep(self, old: Entry, wanted: _Wanted) -> str:
        if old.status == "retracted":
            return "refused"
        new = wanted.entry
        kept = old._replace(
            content=new.content,
            kind=new.kind,
            role=new.role,
            metadata={**old.metadata, **new.metadata},
        )
        if not self._work.tx.entries.first(EntryFilter(ids=[old.id])):
            kept = self._with_new_sources(kept, wanted.part)
        if kept != old and may_change(self._work, old):
            change(self._work, kept, "rewritten")
        return "kept"

    def _with_new_sources(self, withheld: Entry, part: Part) -> Entry:
        """A withheld part that is written again comes back only if other atoms bear it out."""
        sources = self._tracer.sources(part)
        sound = all(source.status == "active" or is_folded(source) for source in sources)
        borne_out = sources and sound and all(map(is_vouched, sources))
        return _tied(withheld, sources) if borne_out else withheld

    def _held_back(self, rule: Part, sources: list[Entry]) -> bool:
        unvouched = [short_id(source.id) for source in sources if not is_vouched(source)]
        # A rule that nothing accounts for may be a paraphrase of what the author shouldn't trust.
        if held := bool(unvouched) or (not sources and self._tracer.read_unvouched):
            self._needs_approval.append(compact(rule=preview(rule.text, 80), entries=unvouched[:5]))
        return held


def _key(entry: Entry) -> _Key:
    owner = entry.project if entry.scope == "project" else None
    return fingerprint(entry.content), owner, is_summary(entry)


def _tied(entry: Entry, sources: list[Entry]) -> Entry:
    """Naming a folded source under `supersedes` keeps the store from withholding for its sake."""
    return entry._replace(
        derived_from=tuple(source.id for source in sources),
        supersedes=tuple(source.id for source in sources if is_folded(source)),
    )


def _inheriting(work: Work, entry: Entry, sources: list[Entry]) -> Entry:
    """Restating a fact makes it no fresher and no more important, and hides no author."""
    if not sources:
        return entry
    latest = newest_first(work.tx, sources)[0]
    cited = {cite.reference: cite for source in sources for cite in source.sources}
    authors = dict.fromkeys(s.by or s.origin for s in sources if not is_vouched(s))
    return entry._replace(
        at=latest.at,
        verified=latest.verified,
        shelf_life=latest.shelf_life,
        channel=latest.channel,
        branch=latest.branch,
        commit=latest.commit,
        importance=max(source.importance for source in sources),
        sources=tuple(cited.values()),
        by=", ".join(authors) or None,
        metadata={**entry.metadata, **compact(unvouched=bool(authors))},
    )

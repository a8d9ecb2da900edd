"""`wake`: what a new session should know, gathered fresh on each call."""

from collections.abc import Callable, Iterable
from datetime import timedelta
from typing import TYPE_CHECKING

from carryover.briefing.layout import Briefing, Item, Section, lay_out
from carryover.briefing.rules import rules_of, said_by_rules
from carryover.briefing.scenes import read_scene, scene_topics
from carryover.briefing.unread import due_notice
from carryover.entries.context import Context, Work
from carryover.entries.links import live_links
from carryover.entries.trust import Trust
from carryover.model.filters import EntryFilter, Order
from carryover.model.heat import heats
from carryover.model.ids import short_id
from carryover.model.records import Entry, Topic
from carryover.model.replies import day
from carryover.text.quoting import quoted
from carryover.text.scene_parts import heat_label
from carryover.text.tiers import CHARTERS, RULES, VOUCHED_ORIGINS

if TYPE_CHECKING:
    from carryover.arguments.wake import WakeArguments

RECENT = timedelta(days=7)

_BESIDE_RULES = 2_000
_CANDIDATES = 40
_GIT_SECONDS = 0.25
_HOT_TOPICS = 8
_SCENES = 15
_TOPICS_CONSIDERED = 60
_POINTER_FROM_CHARS = 400
_EMPTY = (
    "Nothing is saved yet. Call learn when you find out something worth keeping, "
    "and checkpoint before the session ends."
)


def wake(context: Context, given: "WakeArguments") -> str:
    with context.read(given.project) as work:
        return briefing(work, given.budget, given.channel or None).text


def briefing(
    work: Work,
    budget: int,
    channel: str | None = None,
    skip: Callable[[Entry], bool] = lambda entry: False,
    search_with: str | None = None,
) -> Briefing:
    """`skip` leaves out what the agent already has from elsewhere.

    `search_with` is another tool set's search tool. Its agent may have none of Carryover's own.
    """
    gather = _Gatherer(work, channel, skip)
    own = work.applying._replace(origins=VOUCHED_ORIGINS)
    here = work.applying._replace(channel=channel)
    pinned = gather(work.applying._replace(pinned=True), "important")
    rules = own._replace(kinds=["constraint", "preference"], roles=[None])
    decisions = here._replace(kinds=["decision"], roles=[None], since=work.now - RECENT)
    gather.pass_over(said_by_rules(work))
    persona, doctrine = (gather.items(rules_of(work, each, "always")) for each in CHARTERS)
    # A rule that is left out is broken, so all go in first if they leave room for the rest.
    all_fit = sum(len(item.line) + 1 for item in persona + doctrine) <= budget - _BESIDE_RULES
    share = RULES if all_fit else 4
    sections = [
        Section("About the user", persona, share, priority=int(not all_fit)),
        Section("Project doctrine", doctrine, share, priority=int(not all_fit)),
        Section("Pinned", pinned, 4, priority=0),
        Section("Rules and preferences", gather(rules, "important"), 4),
        Section("Last session", gather.items(_last_session(work, here)), priority=0),
        Section("Open goals", gather(here._replace(kinds=["goal"]), "due"), 3),
        Section("Decisions of the last 7 days", gather(decisions, "newest")),
        Section("Scenes", [] if channel else _scenes(work), 3),
        Section("Active topics", [] if channel else _hot_topics(work), priority=2),
    ]
    if search_with:
        return lay_out(_preamble(work, channel, None), sections, budget, search_with)
    is_empty = not any(section.items for section in sections) and not work.tx.entries.first(here)
    advice = _EMPTY if is_empty else due_notice(work)
    return lay_out(_preamble(work, channel, advice), sections, budget)


class _Gatherer:
    """Turns entries into items, each entry once, and the project's own before the global."""

    def __init__(self, work: Work, channel: str | None, skip: Callable[[Entry], bool]) -> None:
        self._work, self._channel, self._skip = work, channel, skip
        self._seen: set[str] = set()
        self._trust = Trust(work, git_seconds=_GIT_SECONDS)

    def __call__(self, where: EntryFilter, order: Order) -> list[Item]:
        entries = self._work.tx.entries.find(where, order, _CANDIDATES)
        if order == "important":
            entries.sort(key=lambda entry: entry.scope == "global")
        return self.items(sorted(entries, key=self._trust.is_unmerged))

    def items(self, entries: Iterable[Entry]) -> list[Item]:
        wanted = [entry for entry in entries if self._wants(entry)]
        self._seen.update(entry.id for entry in wanted)
        return [self._item(entry) for entry in wanted]

    def pass_over(self, entry_ids: Iterable[str]) -> None:
        self._seen.update(entry_ids)

    def _wants(self, entry: Entry) -> bool:
        elsewhere = self._channel and entry.channel not in (None, self._channel)
        if elsewhere or entry.id in self._seen or self._skip(entry):
            return False
        return not self._trust.is_replaced(entry)

    def _item(self, entry: Entry) -> Item:
        labels = "; ".join(self._labels(entry))
        tail = f"({labels}) [{short_id(entry.id)}]" if labels else f"[{short_id(entry.id)}]"
        size = len(entry.content)
        pointer = f"- {quoted(entry.title or 'An entry')} of {size:,} characters: inspect {tail}"
        line = f"- {quoted(entry.content)} {tail}"
        return Item(line, entry, pointer if size > _POINTER_FROM_CHARS else None)

    def _labels(self, entry: Entry) -> Iterable[str]:
        if entry.due:
            overdue = entry.due.date() < self._work.now.date()
            yield f"{'overdue since' if overdue else 'due'} {day(entry.due)}"
        if entry.kind in ("episode", "decision") and entry.at:
            yield f"{day(entry.at)}"
        if entry.origin not in ("own", "consolidated"):
            yield quoted(entry.origin)
        if entry.by:
            yield f"by {quoted(entry.by)}"
        yield from self._trust.labels(entry)


def _last_session(work: Work, here: EntryFilter) -> list[Entry]:
    """The latest summary or handoff, of this branch if it has one."""
    episodes = here._replace(kinds=["episode"], with_global=False)
    branch = work.place.checkout.branch if work.place.checkout else None
    on_branch = work.tx.entries.first(episodes._replace(branch=branch)) if branch else None
    latest = on_branch or work.tx.entries.first(episodes)
    return [latest] if latest else []


def _scenes(work: Work) -> list[Item]:
    items = []
    for scene in (read_scene(work, topic) for topic in scene_topics(work)[:_SCENES]):
        name = f"- {quoted(scene.topic.name)} {heat_label(scene.heat)}"
        if scene.parts:
            items.append(Item(f"{name} {quoted(scene.summary)}".rstrip(), pointer=name))
    return items


def _hot_topics(work: Work) -> list[Item]:
    considered = work.tx.topics.within(work.project_id, _TOPICS_CONSIDERED)
    topics = [topic for topic in considered if not topic.scene_heat]
    heat = heats(topics, live_links(work, [topic.id for topic in topics]), work.now)
    topics.sort(key=lambda topic: -heat[topic.id])
    in_use = (t for t in topics if work.tx.entries.first(EntryFilter(topics=[t.id])))
    items = (_topic_item(topic) for topic, _ in zip(in_use, range(_HOT_TOPICS), strict=False))
    # A project's topic and a global one may share a name.
    return list(dict.fromkeys(items))


def _topic_item(topic: Topic) -> Item:
    name = f"- {quoted(topic.name)}"
    return Item(f"{name}: {quoted(topic.summary)}" if topic.summary else name, pointer=name)


def _preamble(work: Work, channel: str | None, advice: str | None) -> str:
    project = work.place.project
    parts = [f"Project: {quoted(project.name)}." if project else "No project: global memory only."]
    if channel:
        parts.append(f"Channel: {quoted(channel)}.")
    if work.place.mode == "off":
        parts.append("Memory is off here: nothing will be saved.")
    elif advice:
        parts.append(advice)
    return " ".join(parts)

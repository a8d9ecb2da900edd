"""`wake`: what a new session should know, gathered fresh on each call."""

from collections.abc import Callable, Iterable, Sequence
from datetime import timedelta
from typing import TYPE_CHECKING

from carryover.briefing.languages import switch_notice
from carryover.briefing.layout import Briefing, Item, Section, item_of, lay_out, session_line
from carryover.briefing.rules import rules_of, said_by_rules
from carryover.briefing.scenes import read_scene, scene_topics
from carryover.briefing.unread import due_notice
from carryover.entries.context import Context, Work
from carryover.entries.links import topic_heats
from carryover.entries.retrieve import Keep, described, listed
from carryover.model.filters import EntryFilter, Order
from carryover.model.records import Entry, Topic
from carryover.model.retrieved import Retrieved
from carryover.text.quoting import quoted
from carryover.text.scene_parts import heat_label
from carryover.text.tiers import CHARTERS, RULES, VOUCHED_ORIGINS, is_guessed, is_vouched

if TYPE_CHECKING:
    from carryover.arguments.wake import WakeArguments

RECENT = timedelta(days=7)

_BESIDE_RULES = 2_000
_CANDIDATES = 40
_GIT_SECONDS = 0.25
_HOT_TOPICS = 8
_SCENES = 15
_TOPICS_CONSIDERED = 60
_SESSIONS = 8
_OTHER_SESSIONS = 3
# The importance of the handoff of a session that did no real work.
_SLIGHT = 2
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
    here = work.applying._replace(channel=channel)
    said = work.applying._replace(origins=VOUCHED_ORIGINS, roles=[None])
    rules = said._replace(kinds=["constraint", "preference"])
    told = said._replace(kinds=["fact", "decision", "pattern"], concern="told", by="user")
    decisions = here._replace(kinds=["decision"], roles=[None], since=work.now - RECENT)
    pinned = gather(work.applying._replace(pinned=True), "important")
    gather.pass_over(said_by_rules(work))
    persona, doctrine = (gather.items(rules_of(work, each, "always")) for each in CHARTERS)
    # A rule that is left out is broken, so all go in first if they leave room for the rest.
    all_fit = sum(len(item.line) + 1 for item in persona + doctrine) <= budget - _BESIDE_RULES
    share = RULES if all_fit else 4
    sections = [
        Section("About the user", persona, share, priority=int(not all_fit)),
        Section("Project doctrine", doctrine, share, priority=int(not all_fit)),
        Section("Pinned", pinned, 4, priority=0),
        Section("Rules and preferences", gather(rules, "important", is_vouched), 4),
        *_sessions(work, gather, here),
        Section("Open goals", gather(here._replace(kinds=["goal"]), "due"), 3),
        Section("What the user has said", gather(told, "important", _is_the_users), 3),
        Section("Decisions of the last 7 days", gather(decisions, "newest", _is_no_guess)),
        Section("Scenes", [] if channel else _scenes(work), 3),
        Section("Active topics", [] if channel else _hot_topics(work), priority=2),
    ]
    if search_with:
        return lay_out(_preamble(work, channel, None), sections, budget, search_with)
    is_empty = not any(section.items for section in sections) and not work.tx.entries.first(here)
    advice = _EMPTY if is_empty else _notices(work, budget)
    return lay_out(_preamble(work, channel, advice), sections, budget)


class _Gatherer:
    """Turns entries into items, each entry once, and the project's own before the global."""

    def __init__(self, work: Work, channel: str | None, skip: Callable[[Entry], bool]) -> None:
        self._work, self._channel, self._skip = work, channel, skip
        self._seen: set[str] = set()

    def __call__(self, where: EntryFilter, order: Order, keep: Keep | None = None) -> list[Item]:
        rows = self.rows(where, order, keep)
        if order == "important":
            rows = _by_rank(rows)
        return self.shown(sorted(rows, key=lambda row: row.unmerged))

    def rows(
        self, where: EntryFilter, order: Order, keep: Keep | None = None, limit: int = _CANDIDATES
    ) -> list[Retrieved]:
        def wants(entry: Entry) -> bool:
            return self._wants(entry) and (keep is None or keep(entry))

        return listed(self._work, where, order, limit, keep=wants, git_seconds=_GIT_SECONDS)

    def items(self, entries: Iterable[Entry]) -> list[Item]:
        rows = described(self._work, filter(self._wants, entries), git_seconds=_GIT_SECONDS)
        return self.shown([row for row in rows if not row.replaced_by])

    def shown(self, rows: Sequence[Retrieved]) -> list[Item]:
        self.pass_over(row.entry.id for row in rows)
        return [item_of(row, self._work.now) for row in rows]

    def pass_over(self, entry_ids: Iterable[str]) -> None:
        self._seen.update(entry_ids)

    def _wants(self, entry: Entry) -> bool:
        elsewhere = self._channel and entry.channel not in (None, self._channel)
        return not (elsewhere or entry.id in self._seen or self._skip(entry))


def _by_rank(rows: list[Retrieved]) -> list[Retrieved]:
    """Of two that disagree, the newer stays first."""
    ranked = sorted(rows, key=lambda row: _rank(row.entry))
    by_id = {row.entry.id: row for row in rows}
    ids = (one for row in ranked for one in (*row.newer, row.entry.id) if one in by_id)
    return [by_id[one] for one in dict.fromkeys(ids)]


def _rank(entry: Entry) -> tuple[bool, int, int]:
    return entry.scope == "global", -entry.importance, -entry.confirmations


def _is_the_users(entry: Entry) -> bool:
    return entry.by == "user" and is_vouched(entry)


def _is_no_guess(entry: Entry) -> bool:
    return not is_guessed(entry) or is_vouched(entry)


def _sessions(work: Work, gather: _Gatherer, here: EntryFilter) -> list[Section]:
    """One in full: the caller's own, or this branch's last real one. Then a line for a few more."""
    episodes = here._replace(kinds=["episode"], roles=[None, "handoff"], with_global=False)
    alias, checkout = work.context.conversation, work.place.checkout
    # A server that no hook has joined to a session may outlive many.
    own = not alias.startswith("local:") and work.tx.sessions.with_alias(work.project_id, alias)
    wanted = [episodes._replace(session=own.id)] if own else []
    if checkout and checkout.branch:
        wanted.append(episodes._replace(branch=checkout.branch))
    found = [gather.rows(where, "newest", limit=_SESSIONS) for where in (*wanted, episodes)]
    rows = [row for some in found for row in some]
    if not rows:
        return []
    real = (row for row in rows if not row.entry.role or row.entry.importance > _SLIGHT)
    is_own = bool(own and found[0])
    last = rows[0] if is_own else next(real, rows[0])
    others = [row for row in found[-1] if row.entry.id != last.entry.id][:_OTHER_SESSIONS]
    return [
        Section("This session so far" if is_own else "Last session", gather.shown([last]), 1, 0),
        Section("Other recent sessions", [session_line(row) for row in others], 1, 2),
    ]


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
    heat = topic_heats(work, topics)
    topics.sort(key=lambda topic: -heat[topic.id])
    in_use = (t for t in topics if work.tx.entries.first(EntryFilter(topics=[t.id])))
    items = (_topic_item(topic) for topic, _ in zip(in_use, range(_HOT_TOPICS), strict=False))
    # A project's topic and a global one may share a name.
    return list(dict.fromkeys(items))


def _topic_item(topic: Topic) -> Item:
    name = f"- {quoted(topic.name)}"
    return Item(f"{name}: {quoted(topic.summary)}" if topic.summary else name, pointer=name)


def _notices(work: Work, budget: int) -> str:
    """A short briefing, such as a subagent's, has no room for what is meant for the user."""
    about_models = switch_notice(work) if budget > _BESIDE_RULES else None
    return " ".join(filter(None, (due_notice(work), about_models)))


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

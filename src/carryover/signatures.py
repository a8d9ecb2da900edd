"""The verbs as typed methods. Written by `make docs`: change `arguments/`, not this file."""

# mypy: disable-error-code="empty-body"

from collections.abc import Mapping
from datetime import date
from typing import Any, Literal, overload

from carryover.arguments.methods import OneOrMany, StrPath, verb
from carryover.model.records import Kind, Scope, ShelfLife, Temporal
from carryover.replies.checkpoint import CheckpointReply
from carryover.replies.consolidate import ConsolidateReply
from carryover.replies.forget import ForgetReply
from carryover.replies.inspect import InspectReply, StatusReply
from carryover.replies.learn import LearnReply
from carryover.replies.link import LinkReply
from carryover.replies.recall import RecallReply
from carryover.replies.revise import ReviseReply


class Verbs:
    """Each method gives its arguments to `Memory.call`."""

    @verb
    def wake(
        self, *, project: StrPath | None = None, channel: str | None = None, budget: int = 4000
    ) -> str:
        """The briefing for a new session. A `project` given here holds for later calls too.

        Args:
            project: Id, name or path; later calls use it too. Default: the working folder.
            channel: Only this channel's work.
            budget: Characters. Default 4000.
        """

    @verb
    def recall(
        self,
        query: str,
        *,
        queries: OneOrMany[str] = (),
        kind: OneOrMany[Kind] = (),
        limit: int = 5,
        scope: Literal["auto", "project", "all"] = "auto",
        project: StrPath | None = None,
        topics: OneOrMany[str] = (),
        domain: str | None = None,
        since: str | date | None = None,
        as_of: str | date | None = None,
        intent: Literal["any", "current", "history"] = "any",
        group: Literal["none", "topic"] = "none",
        effort: Literal["best", "fast"] = "best",
    ) -> RecallReply:
        """Search by meaning and by keyword. Changes nothing.

        Args:
            query: A question or a few words.
            queries: Other phrasings, up to 8.
            kind: Default: all but turn.
            limit: Default 5.
            scope: Default: this project and global. all: other projects too.
            project: Id, name or path. Default: this one.
            topics: Only these topics.
            domain: Only this domain.
            since: Recorded since a day, or 7d, 2w, 3m.
            as_of: Answer with what held on that day.
            intent: current sets records of the past apart; history keeps only those.
            group: topic: one row each.
            effort: fast skips the reranker, if the settings name one.
        """

    @verb
    def learn(
        self,
        content: str,
        *,
        kind: Kind = "fact",
        topic: str | None = None,
        scope: Scope | None = None,
        project: StrPath | None = None,
        tags: OneOrMany[str] = (),
        rationale: str | None = None,
        importance: int | None = None,
        supersedes: OneOrMany[str] = (),
        sources: OneOrMany[str] = (),
        paths: OneOrMany[str] = (),
        guard: Mapping[str, Any] | None = None,
        shelf_life: ShelfLife | None = None,
        due: str | date | None = None,
        dedup: bool = True,
        title: str | None = None,
        entities: OneOrMany[str] = (),
        related: OneOrMany[str] = (),
        domain: str | None = None,
        channel: str | None = None,
        by: str | None = None,
        confidence: int | None = None,
        temporal: Temporal | None = None,
        metadata: Mapping[str, Any] | None = None,
        at: str | date | None = None,
        external_id: str | None = None,
        session: str | None = None,
    ) -> LearnReply:
        """Save one memory. It is on disk, and searchable everywhere, when this returns.

        Args:
            content: One statement that makes sense alone, with names and values.
            kind: Default fact. A topic has one map: its overview.
            topic: A short subject. Default: the closest one.
            scope: Default project. global: it holds in every project.
            project: Id, name or path. Default: this one.
            tags: Other words to find it by.
            rationale: Why, for a decision.
            importance: Default 3.
            supersedes: Ids of entries that this replaces.
            sources: URLs or project files (src/db.py#L10-20). It turns stale if they change.
            paths: Globs of the files that it is about.
            guard: What a rule forbids: commands by their leading words, files by globs.
            shelf_life: 90 days, 1 year, 2 years or for ever. Default: inferred.
            due: The day that a goal is due.
            dedup: False stores even a repeat.
            title: A heading.
            entities: The people, products and parts that it is about.
            related: Ids of entries to link it to.
            domain: A field of work that spans topics.
            channel: Where the conversation took place, such as telegram.
            by: Who said or wrote it.
            confidence: How sure the author is. Default 3.
            temporal: historical marks a record of how things were.
            metadata: Any JSON object, kept with the entry.
            at: When it was recorded. Default: now.
            external_id: Your own key in the project. The same key again updates.
            session: Your own name for the conversation that it belongs to.
        """

    @verb
    def revise(
        self,
        action: Literal[
            "verify",
            "edit",
            "supersede",
            "retract",
            "restore",
            "done",
            "pin",
            "unpin",
            "move",
            "rename",
            "merge",
        ],
        entries: OneOrMany[str] = (),
        *,
        topic: str | None = None,
        content: str | None = None,
        to: str | None = None,
        note: str | None = None,
        branch: str | None = None,
        scope: Scope | None = None,
        project: StrPath | None = None,
        sources: OneOrMany[str] | None = None,
        paths: OneOrMany[str] | None = None,
        guard: Mapping[str, Any] | None = None,
        kind: Kind | None = None,
        title: str | None = None,
        rationale: str | None = None,
        tags: OneOrMany[str] | None = None,
        domain: str | None = None,
        importance: int | None = None,
        confidence: int | None = None,
        due: str | date | None = None,
        shelf_life: ShelfLife | None = None,
        temporal: Temporal | None = None,
    ) -> ReviseReply:
        """Verify, edit, retire, restore, pin or move entries, or edit a topic. History is kept.

        Args:
            entries: Ids.
            topic: The topic to change, or to move entries to.
            content: The new text.
            to: The new name, topic to merge into, or successor id.
            note: Why, or how you checked. It is kept in the entries' history.
            branch: Retract all learned on this git branch.
            scope: For move: global shares a lesson.
            project: Id, name or path. Default: this one.
            sources: For edit, verify and supersede: what to cite.
            paths: For edit: the files that it is about, in place of the old ones.
            guard: For edit: another guard, as in learn, or {} for none.
            kind: For edit: another kind.
            title: For edit: another heading.
            rationale: For edit: another reason.
            tags: For edit: the tags, in place of the old ones.
            domain: For edit: another domain.
            importance: For edit: another importance.
            confidence: For edit: another confidence.
            due: For edit: another due day, or an empty string for none.
            shelf_life: For edit: another shelf life.
            temporal: For edit: current or historical.
        """

    @verb
    def forget(
        self,
        entries: OneOrMany[str] = (),
        *,
        text: str | None = None,
        topic: str | None = None,
        session: str | None = None,
        project: StrPath | None = None,
        confirm: str | None = None,
    ) -> ForgetReply:
        """Erase for good. All but entries by id take a dry run and then its `confirm`.

        Args:
            entries: Ids.
            text: The words, as they were said.
            topic: Name or id.
            session: Id.
            project: Id, name or path.
            confirm: The token from the first call.
        """

    @overload
    def inspect(
        self,
        view: Literal["status"],
        entries: OneOrMany[str] = (),
        *,
        topic: str | None = None,
        limit: int = 20,
        offset: int = 0,
        char_offset: int = 0,
        project: StrPath | None = None,
    ) -> StatusReply: ...
    @overload
    def inspect(
        self,
        view: Literal["entries", "topic", "topics", "sessions", "recent", "history", "graph"],
        entries: OneOrMany[str] = (),
        *,
        topic: str | None = None,
        limit: int = 20,
        offset: int = 0,
        char_offset: int = 0,
        project: StrPath | None = None,
    ) -> InspectReply: ...
    @verb
    def inspect(
        self,
        view: Literal[
            "status", "entries", "topic", "topics", "sessions", "recent", "history", "graph"
        ],
        entries: OneOrMany[str] = (),
        *,
        topic: str | None = None,
        limit: int = 20,
        offset: int = 0,
        char_offset: int = 0,
        project: StrPath | None = None,
    ) -> StatusReply | InspectReply:
        """Read entries, topics, sessions or the store's status, a page at a time.

        Args:
            entries: Ids, for the views entries, history and graph.
            topic: Name or id, for the views topic, entries, recent and graph.
            limit: Default 20.
            offset: Rows to skip.
            char_offset: Where to go on in a long entry.
            project: Id, name or path. Default: this one.
        """

    @verb
    def link(
        self,
        source: str | None = None,
        target: str | None = None,
        *,
        type: str | None = None,
        strength: float | None = None,
        remove: bool = False,
        topics: OneOrMany[str] = (),
        entries: OneOrMany[str] = (),
        note: str | None = None,
        project: StrPath | None = None,
    ) -> LinkReply:
        """Tie two topics or two entries together, or untie them.

        Args:
            source: A topic's name, or an entry's id.
            target: Another such.
            type: Such as dependency. Default related.
            strength: Default 0.5.
            remove: True unlinks them.
            topics: Two topics, in place of source and target.
            entries: Two entries, in place of source and target.
            note: What ties them.
            project: Id, name or path. Default: this one.
        """

    @verb
    def checkpoint(
        self,
        summary: str,
        *,
        memories: OneOrMany[str | Mapping[str, Any]] = (),
        topics_touched: OneOrMany[str] = (),
        run_id: str | None = None,
        channel: str | None = None,
        dedup: bool = True,
        project: StrPath | None = None,
        scope: Scope | None = None,
        session: str | None = None,
        by: str | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> CheckpointReply:
        """Save the session's summary and up to 50 memories, all or nothing. Safe to repeat.

        Args:
            summary: A paragraph: the work, its choices and its loose ends.
            memories: Up to 50 not yet saved, each with any of learn's arguments.
            topics_touched: Topics that you used without writing.
            run_id: Your key for this call, to make retries safe.
            channel: Where the conversation took place.
            dedup: False stores even repeats.
            project: Id, name or path. Default: this one.
            scope: The memories' default. Outside any project, give global.
            session: Your own name for the conversation.
            by: Who wrote the summary, and any memory that names no author.
            metadata: Any JSON object, kept with the summary.
        """

    @verb
    def consolidate(
        self,
        action: Literal["begin", "commit", "abort", "undo"],
        *,
        lease: str | None = None,
        memories: OneOrMany[str | Mapping[str, Any]] | None = None,
        handoffs: OneOrMany[str | Mapping[str, Any]] = (),
        rulings: OneOrMany[str | Mapping[str, Any]] = (),
        scenes: OneOrMany[str | Mapping[str, Any]] = (),
        persona: str | None = None,
        doctrine: str | None = None,
        verdicts: OneOrMany[str | Mapping[str, Any]] = (),
        project: StrPath | None = None,
    ) -> ConsolidateReply:
        """Distil what was said and saved: begin, then commit or abort. Or undo the last run.

        Args:
            lease: From begin.
            memories: Each as for learn, with from (message ids) and an exact quote. Its message
                gives its by, at and session. May be empty.
            handoffs: Corrected handoffs.
            rulings: On begin's pairs. replaced false: both hold.
            scenes: A reused name rewrites that scene.
            persona: Whole merged Markdown about the user.
            doctrine: Whole merged Markdown of project rules.
            verdicts: Atoms with no verdict are kept.
            project: Id, name or path. Default: this one.
        """

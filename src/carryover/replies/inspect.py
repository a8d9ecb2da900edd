"""The replies of `inspect`."""

from typing import Annotated, Literal, Required, TypedDict

from carryover.model.records import ProjectMode
from carryover.replies.rows import LinkRow, WholeEntry


class ProjectStatus(TypedDict, total=False):
    project_id: Annotated[str, "Absent until something is stored for it."]
    name: Required[str]
    mode: Required[ProjectMode]
    entries: Required[int]


class StatusReply(TypedDict, total=False):
    """The view `status`."""

    entries: Required[Annotated[int, "How many are active."]]
    kinds: Annotated[dict[str, int], "How many of each kind."]
    topics: Required[int]
    sessions: Required[int]
    project: ProjectStatus
    store: Annotated[str, "Where the store is. A remote server doesn't say."]
    model: str
    mode: Annotated[Literal["keyword"], "No model can be used, for the reason in `model_problem`."]
    model_problem: str
    vectors_waiting: Annotated[int, "Texts that can so far be found only by keyword."]


class TopicRow(TypedDict, total=False):
    topic_id: str
    name: str
    scope: Literal["global"]
    domain: str
    summary: str
    size: Annotated[int, "How many active entries it has."]
    heat: Annotated[float, "From 0 to 1: how much it is in use."]
    touched: str


class SessionRow(TypedDict, total=False):
    session_id: Required[str]
    started: str
    ended: str
    client: str
    channel: str
    branch: str
    episode_id: Annotated[str, "The entry that holds its whole summary."]
    summary: str
    topics: list[str]


class VersionRow(WholeEntry, total=False):
    action: Required[Annotated[str, "The change that led to this version."]]
    recorded: Required[str]
    actor: str
    note: str


class InspectReply(TopicRow, total=False):
    """The other views. `topic` gives the topic's own fields beside its entries."""

    map: Annotated[WholeEntry, "The topic's overview."]
    tags: list[str]
    entries: Annotated[list[WholeEntry], "Whole if asked for by id, and otherwise in brief."]
    topics: list[TopicRow]
    sessions: list[SessionRow]
    versions: Annotated[list[VersionRow], "For `history`, the oldest first."]
    links: list[LinkRow]
    total: Required[Annotated[int, "The rows of all pages together."]]
    has_more: bool
    next_offset: Annotated[int, "Give it as `offset` for the next page."]

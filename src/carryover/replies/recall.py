"""The reply of `recall`."""

from typing import Annotated, Literal, Required, TypedDict

from carryover.model.records import Kind
from carryover.replies.rows import Cautions, EntryRow, Hint, StaleReason, Warnings

Strength = Literal["strong", "weak"]


class AlsoMatched(TypedDict, total=False):
    entry_id: Required[str]
    kind: Required[Kind]
    preview: Required[str]
    added: str
    origin: str
    by: str
    warning: Warnings


class MatchRow(EntryRow, Cautions, total=False):
    rank: Annotated[int, "Its place among `results` and `possibly_stale` together."]
    match: Required[Strength]
    has_map: Annotated[bool, "Its topic has a map, which `inspect` gives."]
    also_matched: Annotated[list[AlsoMatched], "With `group`: the topic's other matches."]


class Result(MatchRow):
    content: str


class StaleResult(MatchRow, total=False):
    last_known: Annotated[str, "In place of `content`, when it may be stale."]
    reason: StaleReason
    age_days: Annotated[int, "Since it was last checked."]


class PastResult(StaleResult, total=False):
    content: str


class SessionMatch(TypedDict, total=False):
    entry_id: Required[str]
    session_id: str
    content: Required[str]
    content_chars: int
    added: str
    match: Required[Strength]
    branch: str
    unmerged: bool


class Said(TypedDict, total=False):
    entry_id: Required[str]
    content: Required[Annotated[str, "The part of the turn that matches best."]]
    content_chars: int
    by: Annotated[str, "`user`, `assistant`, `script` or a name."]
    added: str
    match: Required[Strength]


class RecallReply(TypedDict, total=False):
    stale_warning: str
    results: Required[Annotated[list[Result], "The best first."]]
    possibly_stale: Annotated[list[StaleResult], "Matches to check before relying on them."]
    historical_matches: Annotated[
        list[PastResult], "What intent `current` set apart, or commits that found no row."
    ]
    excluded_nonhistorical: Annotated[int, "How many matches intent `history` left out."]
    sessions_matched: Annotated[list[SessionMatch], "Sessions whose summary matches."]
    said: Annotated[list[Said], "Matching turns of conversations here, the user's first."]
    no_answer: Annotated[bool, "No match is strong, in `said` either."]
    has_more: bool
    undated_skipped: Annotated[int, "Matches that `since` or `as_of` left out for having no date."]
    elsewhere: Annotated[int, "How many strong matches other projects have."]
    hint: Hint
    mode: Annotated[Literal["keyword"], "No model took part."]

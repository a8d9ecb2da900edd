"""The reply of `forget`."""

from typing import Annotated, Required, TypedDict

from carryover.replies.rows import Hint


class ForgetReply(TypedDict, total=False):
    removed: Required[Annotated[int, "How many entries were erased."]]
    entry_ids: Annotated[list[str], "The first 50 of them."]
    copies: Annotated[list[str], "Where copies may remain, out of Carryover's reach."]
    cut_from: Annotated[int, "How many turns, summaries and quotes lost the words, and stay."]
    still_in: Annotated[list[str], "Ids of what it superseded, and of what may be a copy."]
    still_in_total: Annotated[int, "How many there are, if more than are listed."]
    dry_run: Annotated[bool, "Nothing was erased. The next fields say what would be."]
    would_remove: int
    would_cut_from: int
    kinds: Annotated[dict[str, int], "How many of each kind."]
    global_entries: int
    sample: list[str]
    spaces: Annotated[list[str], "The spaces whose members would lose them too."]
    warning: str
    confirm: Annotated[str, "The token with which to repeat the call."]
    hint: Hint

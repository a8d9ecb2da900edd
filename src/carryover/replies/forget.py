"""The reply of `forget`."""

from typing import Annotated, Required, TypedDict

from carryover.replies.rows import Hint


class ForgetReply(TypedDict, total=False):
    removed: Required[Annotated[int, "How many entries were erased."]]
    entry_ids: Annotated[list[str], "The first 50 of them."]
    copies: Annotated[list[str], "Where copies may remain, out of Carryover's reach."]
    still_in: Annotated[list[str], "Ids of remaining entries that say the same."]
    dry_run: Annotated[bool, "Nothing was erased. The next fields say what would be."]
    would_remove: int
    kinds: Annotated[dict[str, int], "How many of each kind."]
    global_entries: int
    sample: list[str]
    spaces: Annotated[list[str], "The spaces whose members would lose them too."]
    warning: str
    confirm: Annotated[str, "The token with which to repeat the call."]
    hint: Hint

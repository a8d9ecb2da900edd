"""Whether the models fit the language that a store is written in."""

from typing import NamedTuple

from carryover.entries.context import Work
from carryover.model.filters import EntryFilter
from carryover.model.records import KNOWLEDGE
from carryover.search.languages import Writing, writing_of
from carryover.search.models.catalog import missing_runtime

# Where `state` has the models that the user last chose by command, and isn't asked about again.
CHOSEN = ("models", "chosen")

_PROMPTS = EntryFilter(kinds=["turn"], by="user")
_MEMORIES = EntryFilter(kinds=KNOWLEDGE, roles=[None])
# Few enough for a briefing's time.
_READ = 40
_FEWEST_OTHER = 3
# Memories in English say nothing of what they are asked in, so only prompts lead back to English.
_FEWEST_ENGLISH = 25


class Misfit(NamedTuple):
    reason: str
    # The value of the setting `models` that would fit, and the one that it has.
    better: str
    present: str


def prompts_in(work: Work) -> Writing:
    return _writing(work, _PROMPTS)


def memories_in(work: Work) -> Writing:
    return _writing(work, _MEMORIES)


def is_foreign(writing: Writing) -> bool:
    return writing.needs_multilingual and writing.other >= _FEWEST_OTHER


def misfit(work: Work) -> Misfit | None:
    """Nothing is said of a model that the user has named."""
    config = work.context.searcher.models.config
    present = config.models
    if present == "off" or config.text("embedder"):
        return None
    prompts, memories = prompts_in(work), memories_in(work)
    if present == "default":
        is_off = is_foreign(prompts) or is_foreign(memories)
        reason = "Much of this memory is not in English, and its model understands only English."
    else:
        is_off = prompts.english >= _FEWEST_ENGLISH and not (prompts.other or memories.other)
        reason = "This memory is all in English, where the default model finds a little more."
    if not is_off or work.tx.state.get(*CHOSEN) == present or missing_runtime(config):
        return None
    return Misfit(reason, "multilingual" if present == "default" else "default", present)


def switch_notice(work: Work) -> str | None:
    """A server's models are its operator's to change, whom `doctor` tells."""
    found = None if work.context.has_key else misfit(work)
    return found and (
        f"{found.reason} Tell the user that `carryover models {found.better}` switches, with "
        f"nothing lost, and that `carryover models {found.present}` ends this notice."
    )


def _writing(work: Work, where: EntryFilter) -> Writing:
    return writing_of(entry.content for entry in work.tx.entries.latest(where, _READ))

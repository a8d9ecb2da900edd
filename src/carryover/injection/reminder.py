"""The one line that asks the agent to save what a prompt may hold. The agent is the judge."""

import re
from contextlib import suppress
from typing import Literal

from carryover.conversations.statements import own_sentences
from carryover.entries import retrieve
from carryover.entries.context import Work
from carryover.model.errors import ModelUnavailable
from carryover.model.records import Entry
from carryover.model.replies import day
from carryover.search.text import query_words
from carryover.text.pasted import without_output
from carryover.text.typed import typed_part

_LASTING = (
    "If this message states a rule, preference, decision or fact that will matter in later "
    "sessions, save it with Carryover's `learn`. If not, ignore this."
)
_REPEATED = (
    "The user said much the same in an earlier session ({}). If it is a lasting rule, preference "
    "or fact, save it with Carryover's `learn`."
)
# For when the detector's model isn't at hand.
_CUES = (
    " always ", " never ", " from now on ", " going forward ", " in future ", " in the future ",
    " next time ", " every time ", " whenever ", " by default ", " remember ", " keep in mind ",
    " prefer", " rather than ", " instead ", " don t ", " dont ", " do not ", " we should",
    " shouldn t ", " must ", " we use ", " decided ", " make sure ", " i told you ", " convention",
)  # fmt: skip
_TURNS_COMPARED = 8
# Below this cosine two prompts are more often on one subject than saying one thing.
_SAME_MEANING = 0.83
_SAME_WORDS, _FEWEST_WORDS = 0.65, 3
_MOSTLY = 0.9


def reminder(work: Work, prompt: str) -> str:
    """Empty for most prompts. One that was said before needs less else in its favour."""
    chance = _chance_of_lasting(work, prompt)
    typed = _typed(prompt) if chance else ""
    # An error that is pasted again is no repeat, and nor is the "still broken" beside it.
    may_last = typed and (_is_most_of(typed, prompt) or _chance_of_lasting(work, typed))
    if may_last and (earlier := _said_before(work, typed)):
        return _REPEATED.format(day(earlier.at) or "undated")
    return _LASTING if chance == "likely" else ""


def _chance_of_lasting(work: Work, prompt: str) -> Literal["likely", "possible"] | None:
    if embedder := work.context.searcher.models.embedder():
        from carryover.injection.detector import features_of, shipped

        with suppress(ModelUnavailable):
            if (features := features_of(embedder, prompt)) is not None:
                detector = shipped()
                if (score := detector.score(features)) < detector.possible:
                    return None
                return "likely" if score >= detector.likely else "possible"
    words = " ".join(["", *re.findall(r"\w+", prompt.lower()), ""])
    return "likely" if any(cue in words for cue in _CUES) else None


def _said_before(work: Work, prompt: str) -> Entry | None:
    turns = work.applying._replace(kinds=["turn"], by="user", with_global=False)
    if not work.tx.entries.count_up_to(turns._replace(by=None), 1):
        return None
    session = work.tx.sessions.with_alias(work.project_id, work.context.conversation)
    found = retrieve.search(work, [prompt], turns, _TURNS_COMPARED, effort="fast", git_seconds=0)
    ours = _sentences(prompt)
    for row in found.rows:
        if session and row.entry.session == session.id:
            continue
        typed = _typed(row.entry.content)
        theirs = _sentences(typed)
        is_reworded = any(_are_alike(one, other) for one in ours for other in theirs)
        # The similarity is to all of the turn, with whatever was pasted into it.
        is_near = (row.similarity or 0) >= _SAME_MEANING and _is_most_of(typed, row.entry.content)
        if is_reworded or is_near:
            return row.entry
    return None


def _typed(message: str) -> str:
    return "\n".join(own_sentences(without_output(typed_part(message))))


def _is_most_of(typed: str, message: str) -> bool:
    return len(typed) >= _MOSTLY * len(message)


def _sentences(text: str) -> list[set[str]]:
    """A path or a command is one word, or any two prompts that name it would be alike."""
    sentences = re.split(r"[.!?:]\s|[\n。！？]", text)
    return [{word.whole for word in query_words(sentence)} for sentence in sentences]


def _are_alike(one: set[str], other: set[str]) -> bool:
    return len(one & other) >= max(_FEWEST_WORDS, _SAME_WORDS * (len(one) + len(other)) / 2)

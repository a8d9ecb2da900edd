"""Events grouped into exchanges, each a prompt and what follows it, less all that may not be kept.

Live capture and the import of history both read through here.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from carryover.conversations.claude_code import ROOT
from carryover.conversations.cursors import Thread
from carryover.conversations.events import (
    Edited,
    Event,
    Forgot,
    Listed,
    Muted,
    Planned,
    Prompted,
    Ran,
    Rewound,
    Said,
)
from carryover.search.stop_words import is_empty_talk
from carryover.system.config import Config
from carryover.text.error_lines import cause_in
from carryover.text.private import GAP, private_parts, without_private
from carryover.text.scrubber import Scrubber
from carryover.text.typed import asks_to_forget, without_added

# How far back a rewind can be followed.
PROMPTS_KEPT = 200

# A broken chain has no parents either, so that counts only for a lone prompt with a linked answer.
_UNLINKED = "unlinked"
_TURN_CHARS = 20_000
_OUTPUT_CHARS = 16_000
_PASSED_CHARS = 4_000
_UNSPACED = "[\u3040-\u30ff\u3400-\u9fff]"
_FORGET_COMMAND = r"\b(?:carryover|tmem)(?:\.exe)? +forget\b"


class Exchange(NamedTuple):
    events: list[Event]
    # False for the rest of one that an earlier batch began.
    opens: bool
    # How many of the exchanges before it the user has taken back.
    rewinds: int = 0
    by_script: bool = False


class Exchanges:
    def __init__(self, config: Config, thread: Thread, private: Iterable[Said] | None) -> None:
        """`private` is the messages at the thread's private offsets.

        With no transcript to read them from, nothing more is kept of the agent's side.
        """
        self._is_blind = private is None and bool(thread.private)
        self.thread, self._is_sent = thread, bool(config.server_url)
        self._trusts_scripts = config.is_on("headless_is_typed")
        self._private = {word for said in private or () for word in _private_words(said.text)}
        self._found: list[Exchange] = []

    def of(self, events: Iterable[Event]) -> list[Exchange]:
        """Their text is redacted, and has nothing private or injected in it."""
        self._found = [Exchange([], opens=False, by_script=self.thread.by_script)]
        for event in events:
            match event:
                case Prompted(parent):
                    self._open(parent)
                case Rewound(count):
                    self._found.append(Exchange([], opens=False, rewinds=self._rewind(count)))
                case Muted():
                    self._note(muted=True)
                case Said() if event.by != "assistant":
                    self._prompt(event)
                case _ if _is_forgetting(event):
                    self._withdraw()
                case _ if not self.thread.muted:
                    self._add(event)
        return [one for one in self._found if one.events or one.opens or one.rewinds]

    def _open(self, parent: str) -> None:
        known = self.thread.parents
        is_sibling = parent and parent in known
        rewinds = self._rewind(len(known) - known.index(parent)) if is_sibling else 0
        earlier = ["" if one == ROOT else one for one in self.thread.parents]
        parents = (*earlier, _UNLINKED if parent == ROOT else parent)
        self._note(parents=parents[-PROMPTS_KEPT:], muted=False, by_script=False)
        self._found.append(Exchange([], opens=True, rewinds=rewinds))

    def _rewind(self, count: int) -> int:
        count = max(0, min(count, len(self.thread.parents)))
        self._note(parents=self.thread.parents[: len(self.thread.parents) - count])
        return count

    def _prompt(self, said: Said) -> None:
        if words := _private_words(said.text):
            self._private |= words
            self._note(private=(*self.thread.private, said.offset))
        if asks_to_forget(said.text):
            self._note(muted=True)
        if said.by == "script" and not self._trusts_scripts:
            self._note(by_script=True)
            self._found[-1] = self._found[-1]._replace(by_script=True)
        elif said.by == "script":
            said = said._replace(by="user")
        if not self.thread.muted:
            question = self._without_echoes(said.question)
            # A choice is in the agent's words.
            text = self._without_echoes(said.text) if said.question else _cleaned(said.text)
            self._found[-1].events.append(said._replace(text=text, question=question))

    def _withdraw(self) -> None:
        """An exchange that an earlier batch began is taken back, and an empty one put there."""
        rewinds = self._found[-1].rewinds
        if not self._found[-1].opens and not self.thread.parents:
            self._found[-1].events.clear()
        else:
            self._found[-1] = Exchange([], True, rewinds + (not self._found[-1].opens))
        self._note(muted=True)

    def _add(self, event: Event) -> None:
        clean = self._without_echoes
        match event:
            case Said():
                if event.is_linked and self.thread.parents == (_UNLINKED,):
                    self._note(parents=(ROOT,))
                event = event._replace(text=clean(event.text))
            case Edited(path):
                event = Edited(clean(path))
            case Ran(command, output, failed):
                output = clean(output, _OUTPUT_CHARS) if failed else self._passed(output)
                event = Ran(clean(command), output, failed)
            case Listed(todos, is_whole):
                event = Listed(tuple(t._replace(text=clean(t.text)) for t in todos), is_whole)
            case Planned(title):
                event = Planned(clean(title))
        self._found[-1].events.append(event)

    def _passed(self, output: str) -> str:
        """It is only looked through for an earlier error, so no more than that goes to a server."""
        output = output[-_PASSED_CHARS:]
        if not self._is_sent:
            return output
        return self._without_echoes(cause_in(output) and cause_in(_cleaned(output)))

    def _without_echoes(self, text: str, length: int = _TURN_CHARS) -> str:
        """Each sentence goes that has a word which the user said only in private."""
        text = "" if self._is_blind else _cleaned(text, length)
        if not self._private or self._private.isdisjoint(_words(text)):
            return text
        parts = re.split(r"((?<=[.!?])\s+|(?<=[。！？])|\n)", text)
        return "".join(part if self._private.isdisjoint(_words(part)) else GAP for part in parts)

    def _note(self, **changes: object) -> None:
        self.thread = self.thread._replace(**changes)  # type: ignore[arg-type]


def _is_forgetting(event: Event) -> bool:
    is_command = isinstance(event, Ran) and re.search(_FORGET_COMMAND, event.command)
    return isinstance(event, Forgot) or bool(is_command)


def _cleaned(text: str, length: int = _TURN_CHARS) -> str:
    """Redacted while it is whole: a cut could leave half a credential unrecognised."""
    text = Scrubber().text(without_private(without_added(text))).strip()
    if len(text) <= length:
        return text
    # The start and the end are where a request and a conclusion usually are.
    half = length // 2
    return f"{text[:half]}\n[{len(text) - 2 * half:,} characters left out]\n{text[-half:]}"


def _private_words(prompt: str) -> set[str]:
    if asks_to_forget(prompt):
        return _words(prompt)
    parts = private_parts(prompt)
    return _words(" ".join(parts)) - _words(without_private(prompt)) if parts else set()


def _words(text: str) -> set[str]:
    """A script that has no spaces is taken two characters at a time."""
    pairs = re.findall(f"(?=({_UNSPACED}{{2}}))", text)
    words = re.findall(r"[^\W\d_]{3,}|\d{2,}", re.sub(_UNSPACED, " ", text.casefold()))
    return {*pairs, *(word for word in words if not is_empty_talk(word))}

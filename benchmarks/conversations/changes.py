"""Whether a change of mind is noticed, and how often something else is taken for one.

The labels' memories are saved as they are said, with the typed prompts as turns, in a store apart
from the replay's. After each prompt, and before its own memory is saved, every memory so far is
read as a briefing would read it.
"""

from collections.abc import Iterator
from contextlib import closing
from typing import Any, NamedTuple

from benchmarks.conversations.part import Part, share
from benchmarks.conversations.replay import Replay
from benchmarks.conversations.sessions import Prompt
from carryover import Memory
from carryover.entries import retrieve
from carryover.entries.context import Context, open_context
from carryover.model.ids import short_id
from carryover.model.records import CLAIMS
from carryover.system.config import load_config

_BRIEFED = 100


class Pair(NamedTuple):
    # "may_replace" or "said_since".
    field: str
    older: Prompt
    later: Prompt
    shown: str

    @property
    def verdict(self) -> str:
        label = self.later.label
        if label and self.older.uuid in label.replaces:
            return "replaces"
        return "repeats" if label and self.older.uuid in label.repeats else "neither"


class Changes(Part):
    def __init__(self) -> None:
        self._pairs: list[Pair] = []
        self._prompts: list[Prompt] = []

    def finished(self, replay: Replay) -> None:
        prompts = sorted(replay.repository.prompts.values(), key=lambda prompt: prompt.at)
        self._prompts += prompts
        home, sources = replay.home.with_name("changes"), dict[str, Prompt]()
        context = open_context(load_config(home, models="default"), replay.folder)
        with closing(context.store), Memory(home, folder=replay.folder, models="default") as memory:
            for prompt in prompts:
                turn = memory.learn(prompt.text, kind="turn", by="user", at=prompt.at)["entry_id"]
                for older, sentence in _said_in(context, turn, prompt):
                    self._pairs.append(Pair("said_since", sources[older], prompt, sentence))
                if label := prompt.label:
                    reply = memory.learn(label.memory, kind=label.kind, at=prompt.at)
                    sources.setdefault(reply["entry_id"], prompt)
                    if asked := reply.get("may_replace"):
                        older_prompt = sources[asked["entry_id"]]
                        self._pairs.append(Pair("may_replace", older_prompt, prompt, label.memory))

    def figures(self) -> dict[str, Any]:
        labels = [prompt.label for prompt in self._prompts if prompt.label]
        changes = sum(bool(label.replaces) for label in labels)
        figures = {}
        for field, unit, count in (
            ("may_replace", "Saves", len(labels)),
            ("said_since", "Prompts", len(self._prompts)),
        ):
            pairs = [pair for pair in self._pairs if pair.field == field]
            caught = {pair.later.uuid for pair in pairs if pair.verdict == "replaces"}
            others = {pair.later.uuid for pair in pairs if pair.verdict == "neither"}
            figures[f"Changes that {field} catches"] = share(len(caught), changes)
            figures[f"{unit} that give a {field} with no label"] = share(len(others), count)
        return figures

    def cases(self) -> Iterator[str]:
        for pair in self._pairs:
            yield f"{pair.field}, {pair.verdict}: {pair.shown}"
            yield f"    {pair.older.label and pair.older.label.memory}"


def _said_in(context: Context, turn: str, prompt: Prompt) -> list[tuple[str, str]]:
    """The memories that are shown with a sentence of this turn, each with the sentence."""
    with context._replace(clock=lambda: prompt.at).read() as work:
        rows = retrieve.listed(work, work.applying._replace(kinds=CLAIMS), "newest", _BRIEFED)
    return [
        (short_id(row.entry.id), row.said_since.content)
        for row in rows
        if row.said_since and short_id(row.said_since.turn) == turn
    ]


PART = Changes

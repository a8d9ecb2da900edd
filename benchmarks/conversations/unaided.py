"""What is saved in the user's name with no agent's help, and whether its prompt was lasting."""

from collections.abc import Iterable
from typing import Any

from benchmarks.conversations.part import Part, share
from benchmarks.conversations.replay import Replay
from benchmarks.conversations.sessions import Prompt
from carryover.model.records import KNOWLEDGE


class Unaided(Part):
    def __init__(self) -> None:
        self._saved: list[tuple[str, str, Prompt | None]] = []
        self._lasting = 0

    def finished(self, replay: Replay) -> None:
        prompts = replay.repository.prompts.values()
        self._lasting += sum(prompt.label is not None for prompt in prompts)
        for entry in replay.entries():
            if entry.kind in KNOWLEDGE and entry.by == "user" and entry.origin == "captured":
                source = next((prompt for prompt in prompts if prompt.at == entry.at), None)
                self._saved.append((replay.repository.name, entry.content, source))

    def figures(self) -> dict[str, Any]:
        lasting = [prompt.uuid for _, _, prompt in self._saved if prompt and prompt.label]
        return {
            "Saved unaided, and from a lasting prompt": share(len(lasting), len(self._saved)),
            "Lasting prompts with something saved unaided": share(len({*lasting}), self._lasting),
        }

    def cases(self) -> Iterable[str]:
        for repository, content, prompt in self._saved:
            yield f"{'lasting' if prompt and prompt.label else 'PASSING'}  {repository}: {content}"


PART = Unaided

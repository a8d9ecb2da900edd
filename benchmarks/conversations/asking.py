"""Which prompts get the line that asks the agent to `learn`.

Each repository is replayed with a detector that was fitted, thresholds and all, to the others.
"""

from collections.abc import Iterable
from contextlib import ExitStack
from typing import Any, NamedTuple
from unittest.mock import patch

from benchmarks.conversations.fit_detector import Example, examples, fit
from benchmarks.conversations.part import Part, share
from benchmarks.conversations.replay import Replay
from benchmarks.conversations.sessions import Prompt, Session, repositories
from carryover.text.quoting import preview


class Case(NamedTuple):
    session: str
    prompt: Prompt
    is_asked: bool
    is_repeat: bool


class Asking(Part):
    needs_server = True

    def __init__(self) -> None:
        self._cases: list[Case] = []
        self._examples: list[Example] = []
        self._patches = ExitStack()

    def started(self, replay: Replay, session: Session, injected: str) -> None:
        name = replay.repository.name
        if session is replay.repository.sessions[0]:
            self._examples = self._examples or examples(repositories(replay.repository.folder))
            detector = fit([each for each in self._examples if each.repository != name])
            self._patches.enter_context(
                patch("carryover.injection.detector.shipped", lambda: detector)
            )

    def prompted(self, replay: Replay, session: Session, prompt: Prompt, injected: str) -> None:
        lines = (line for line in injected.splitlines() if not line.startswith("- "))
        hint = next((line for line in lines if "`learn`" in line), "")
        self._cases.append(Case(session.name, prompt, bool(hint), "earlier session" in hint))

    def finished(self, replay: Replay) -> None:
        self._patches.close()

    def figures(self) -> dict[str, Any]:
        lasting = [case for case in self._cases if case.prompt.label]
        groups = {
            "Sure lasting prompts": [case for case in lasting if case.prompt.label.sure],
            "Lasting prompts": lasting,
            "All prompts": self._cases,
        }
        repeats = [case for case in self._cases if case.is_repeat]
        return {
            f"{name} that are asked about": share(sum(case.is_asked for case in cases), len(cases))
            for name, cases in groups.items()
        } | {
            "Called a repeat, and lasting": share(
                sum(case.prompt.label is not None for case in repeats), len(repeats)
            )
        }

    def cases(self) -> Iterable[str]:
        for session, prompt, is_asked, is_repeat in self._cases:
            kind = ("sure" if prompt.label.sure else "lasting") if prompt.label else "passing"
            outcome = "repeat" if is_repeat else "asked" if is_asked else "MISSED"
            if is_asked or prompt.label:
                yield f"{outcome:7}{kind:8}{session}: {preview(prompt.text, 200)}"


PART = Asking

"""Where a session stands, for whoever takes it over."""

import re
from typing import NamedTuple

from carryover.conversations.fixes import Failure
from carryover.text.quoting import preview

# All told, it must fit in a briefing beside everything else.
_REQUEST_CHARS = 360
_LATER_CHARS = 160
_LATER_REQUESTS = 3
_ANSWER_CHARS = 480
_FILES_SHOWN = 8
_FILES_KEPT = 50
_PATH_CHARS = 80

_SMALL_TALK = frozenset(
    """
    ok okay k kk yes yeah yep yup y no nope n sure thanks thank thx ty you great good nice cool fine
    perfect awesome lgtm looks sounds got it that this works worked right alright please pls hi hey
    hello bye done a lot so much very all the is s for now do and let us me with to makes sense
    again try heartbeat ping test there we i left off where from were was up pick on go ahead keep
    going carry continue proceed resume next working work task
    """.split()  # noqa: SIM905
)
_CARRY_ON = re.compile(r"(?i)\b(?:continue|resume|proceed|carry on|go on|keep going|pick up)\b")


class Handoff(NamedTuple):
    # The first, and the latest few.
    requests: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    failing: tuple[Failure, ...] = ()
    answer: str = ""
    unanswered: bool = False
    # Its task is that of the summary before it, as after a bare "continue".
    carries_on: bool = False

    @property
    def is_news(self) -> bool:
        """Small talk must not push the last real summary out of the briefing."""
        return bool(
            self.requests or self.files or self.failing or (self.carries_on and self.answer)
        )

    def asked(self, request: str) -> "Handoff":
        if is_small_talk(request):
            goes_on = not self.requests and bool(_CARRY_ON.search(request))
            return self._replace(carries_on=self.carries_on or goes_on)
        if not self.requests:
            return self._replace(requests=(preview(request, _REQUEST_CHARS),), unanswered=True)
        later = [*self.requests[1:], preview(request, _LATER_CHARS)][-_LATER_REQUESTS:]
        if preview(request, _REQUEST_CHARS) == self.requests[0]:
            # The user has started over, or an imported session is being read from its start.
            later = []
        return self._replace(requests=(self.requests[0], *later), unanswered=True)

    def answered(self, answer: str) -> "Handoff":
        line, half = " ".join(answer.split()), _ANSWER_CHARS // 2
        # An answer opens with what was done, and ends with what is left.
        short = line if len(line) <= _ANSWER_CHARS else f"{line[:half]} … {line[-half:]}"
        return self._replace(answer=short, unanswered=False)

    def edited(self, path: str) -> "Handoff":
        path = path if len(path) <= _PATH_CHARS else f"…{path[-_PATH_CHARS:]}"
        files = [*(other for other in self.files if other != path), path]
        return self._replace(files=tuple(files[-_FILES_KEPT:]))

    def after(self, earlier: "Handoff") -> "Handoff":
        """The same work, continued from an earlier session."""
        files = tuple(dict.fromkeys([*earlier.files, *self.files]))[-_FILES_KEPT:]
        return self._replace(requests=earlier.requests, files=files)

    @property
    def text(self) -> str:
        more = " and others" if len(self.files) > _FILES_SHOWN else ""
        parts = {
            "Request": "".join(self.requests[:1]),
            "Then": " | ".join(self.requests[1:]),
            "Files touched": ", ".join(self.files[-_FILES_SHOWN:]) + more,
            "Still failing": self.failing[-1].heading if self.failing else "",
            "Last answer": self.answer,
        }
        lines = [f"{label}: {value}" for label, value in parts.items() if value]
        return "\n".join([*lines, *["No answer to the last request was seen."] * self.unanswered])


def is_small_talk(text: str) -> bool:
    return _SMALL_TALK.issuperset(re.findall(r"[^\W_]+", text.lower()))

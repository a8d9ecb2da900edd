"""A sample of what the user typed to their clients before Carryover. None of it is stored."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path

from carryover.conversations.events import Said
from carryover.conversations.transcripts import batches
from carryover.transfer.past_sessions import past_sessions

_SESSIONS = 40
# So that no one session, however long, decides or takes long to read.
_BATCHES, _PROMPTS = 3, 15


def past_prompts(clients: Mapping[str, Path]) -> Iterator[str]:
    """From the latest sessions. `clients` gives each one's folder."""
    for session in past_sessions(clients)[-_SESSIONS:]:
        with suppress(OSError):
            events = (e for batch in islice(batches(session.path), _BATCHES) for e in batch.events)
            said = (e for e in events if isinstance(e, Said) and e.by == "user" and not e.question)
            yield from (prompt.text for prompt in islice(said, _PROMPTS))

import pytest

from carryover.conversations.capture import capture_transcript
from carryover.memory import context_of
from carryover.model.filters import EntryFilter
from tests.support.transcripts import ClaudeTranscript, CodexTranscript


@pytest.fixture(params=[ClaudeTranscript, CodexTranscript], ids=["claude", "codex"])
def talk(request, user_home, project):
    return request.param(user_home, project)


@pytest.fixture
def claude(user_home, project):
    return ClaudeTranscript(user_home, project)


@pytest.fixture
def stop(memory):
    """What a Stop hook does, without a process of its own."""

    def stop(talk, memory=memory, seconds=60, **options):
        name = f"{talk.client}:{talk.session}"
        context = context_of(memory)._replace(conversation=name, folder=talk.folder)
        return capture_transcript(context, talk.path, seconds=seconds, **options)

    return stop


@pytest.fixture
def stored(memory):
    """The active entries of these kinds, in the order written. With none, all that is knowledge."""

    def stored(*kinds):
        with context_of(memory).read_everywhere() as work:
            entries = work.tx.entries.find(EntryFilter(kinds=kinds or None), "written")
        return [entry for entry in entries if kinds or entry.kind not in ("turn", "episode")]

    return stored


@pytest.fixture
def texts(stored):
    return lambda *kinds: [entry.content for entry in stored(*kinds)]

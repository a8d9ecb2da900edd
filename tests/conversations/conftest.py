import json
import os
from contextlib import closing

import pytest

from carryover.entries.context import open_context
from carryover.model.filters import EntryFilter
from carryover.system.config import load_config
from tests.support.hooks import run_hook
from tests.support.transcripts import ClaudeTranscript, CodexTranscript, GeminiTranscript


@pytest.fixture(
    params=[ClaudeTranscript, CodexTranscript, GeminiTranscript], ids=lambda kind: kind.client
)
def talk(request, user_home, project):
    return request.param(user_home, project)


@pytest.fixture
def claude(user_home, project):
    return ClaudeTranscript(user_home, project)


@pytest.fixture
def another(user_home, project):
    """Starts one more session of Claude Code."""
    return lambda **options: ClaudeTranscript(user_home, project, **options)


@pytest.fixture
def fire():
    """Runs a session's hook, and gives what it injected."""

    def fire(talk, event="Stop", settings=None, **fields):
        settings = {"keep_backups": "0"} | (settings or {})
        variables = {f"CARRYOVER_{name.upper()}": value for name, value in settings.items()}
        payload = talk.payload(event, **fields).encode()
        output = run_hook(payload, "--client", talk.client, env=os.environ | variables)
        return json.loads(output or "{}").get("hookSpecificOutput", {}).get("additionalContext", "")

    return fire


@pytest.fixture
def stop(fire):
    return lambda talk, **fields: fire(talk, "Stop", **fields)


@pytest.fixture
def stored(project):
    """The active entries of these kinds, in the order written. With none, all that is knowledge."""

    def stored(*kinds):
        context = open_context(load_config(), project)
        with closing(context.store), context.read_everywhere() as work:
            entries = work.tx.entries.find(EntryFilter(kinds=kinds or None), "written")
        return [entry for entry in entries if kinds or entry.kind not in ("turn", "episode")]

    return stored


@pytest.fixture
def on_disk(home):
    """Which of these words are in any byte of the home folder."""

    def on_disk(*words):
        data = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file()).lower()
        return [word for word in words if word.lower().encode() in data]

    return on_disk


@pytest.fixture
def texts(stored):
    return lambda *kinds: [entry.content for entry in stored(*kinds)]

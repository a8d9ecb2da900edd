import json
from contextlib import ExitStack, nullcontext

import jsonschema
import mcp
import pytest
from anyio.from_thread import start_blocking_portal

from carryover.model.changes import Save
from carryover.model.limits import REPLY_CHARS
from carryover.model.records import Entry, Topic
from carryover.server.app import build_server
from carryover.server.tool_sets import load_tool_sets
from tests.support.server import ToolFailed

EVERY_SET = "native,crbro,exovault,crystal"


class Agent:
    """The SDK's client, as a blocking object. It holds every reply to its schema and size."""

    def __init__(self, portal, client):
        self._portal, self._client = portal, client
        self.tools = {tool.name: tool for tool in portal.call(client.list_tools).tools}

    def result(self, tool, /, **arguments):
        result = self._portal.call(self._client.call_tool, tool, arguments)
        if result.is_error:
            raise ToolFailed(result.content[0].text)
        if schema := self.tools[tool].output_schema:
            jsonschema.validate(result.structured_content, schema)
        assert sum(len(block.text) for block in result.content) <= REPLY_CHARS
        return result

    def __call__(self, tool, /, **arguments):
        """The reply as JSON, which is the last text block."""
        return json.loads(self.result(tool, **arguments).content[-1].text)

    def text(self, tool, /, **arguments):
        return self.result(tool, **arguments).content[0].text

    def arguments_of(self, tool):
        """The names that a tool advertises, and those that it requires."""
        schema = self.tools[tool].input_schema
        return set(schema["properties"]), set(schema.get("required", ()))


@pytest.fixture
def connect(open_memory):
    """Opens a connection to every tool set, with any of `Memory`'s arguments."""
    with start_blocking_portal() as portal, ExitStack() as opened:

        def agent(**options):
            memory = open_memory(**options)
            server = build_server(load_tool_sets(EVERY_SET), lambda *_: nullcontext(memory))
            client = portal.wrap_async_context_manager(mcp.Client(server))
            return Agent(portal, opened.enter_context(client))

        yield agent


@pytest.fixture
def agent(connect):
    return connect()


@pytest.fixture
def learn(agent):
    def saved(topic, content, type="fact", **options):
        return agent("crbro_learn", type=type, topic=topic, content=content, **options)

    return saved


@pytest.fixture
def store_entry(memory):
    """Saves an entry with fields that no tool lets a caller set, as sync and capture do."""

    def store(content, topic, kind="fact", **fields):
        save = Save(Entry("", content, kind, **fields), Topic("", topic, memory.now()))
        return memory.records.write([save]).stored[0].entry

    return store


@pytest.fixture
def import_brain(memory, tmp_path):
    """Imports a folder of crbro's with these neurons, and these day logs."""

    def load(*neurons, logs=()):
        brain = tmp_path / "brain"
        for folder, records, key in (
            ("cortex", neurons, "id"),
            ("hippocampus", logs, "session_id"),
        ):
            (brain / folder).mkdir(parents=True, exist_ok=True)
            for record in records:
                (brain / folder / f"{record[key]}.json").write_text(json.dumps(record))
        (brain / "manifest.json").write_text("{}")
        memory.import_file(brain)

    return load

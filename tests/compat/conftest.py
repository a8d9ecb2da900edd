import json
from contextlib import ExitStack, nullcontext

import jsonschema
import mcp
import pytest
from anyio.from_thread import start_blocking_portal

from carryover.entries.save import Draft, new_entry, save
from carryover.memory import context_of
from carryover.model.limits import REPLY_CHARS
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
        with context_of(memory).write() as work:
            return save(work, Draft(new_entry(work, content, kind)._replace(**fields), topic)).entry

    return store

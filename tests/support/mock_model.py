"""A model on loopback that real clients can talk to. It follows a script and keeps each request.

with MockModel() as model:
    model.script(Call("recall", {"query": "deploy"}, server="carryover"), Say("Done."))
    ...  # run a client whose base URL is model.url
    assert "release branch" in model.requests[-1].text
"""

import json
import threading
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from uuid import uuid4


class Say(NamedTuple):
    text: str


class Call(NamedTuple):
    """A call of one of the client's own tools or, with `server`, of an MCP tool."""

    tool: str
    # Plain text for a tool that takes no JSON, such as apply_patch.
    arguments: dict | str
    server: str | None = None


class UsageLimit(NamedTuple):
    """From here on, every request is refused as it is when a plan has run out."""


class Request(NamedTuple):
    body: dict

    @property
    def text(self):
        """Every string in the request: clients differ in where they put context."""
        return "\n".join(_strings(self.body))


class MockModel:
    """Speaks the Anthropic Messages, OpenAI Responses and Gemini streaming protocols."""

    def __init__(self):
        self.requests = []
        self._steps = deque()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def script(self, *steps):
        """Start afresh. A step may be a function from the request to a step."""
        self.requests = []
        self._steps = deque(steps)

    def answer(self, request):
        # A request without tools is the client's own business, such as naming the session.
        # For its newer models Codex lists them in the input.
        listed = [item for item in request.body.get("input", ()) if "tools" in item]
        if not (request.body.get("tools") or listed):
            return Say("OK.")
        self.requests.append(request)
        if self._steps and isinstance(self._steps[0], UsageLimit):
            return self._steps[0]
        step = self._steps.popleft() if self._steps else Say("OK.")
        return step(request) if callable(step) else step


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        path = self.path.partition("?")[0]
        protocol = next((_PROTOCOLS[end] for end in _PROTOCOLS if path.endswith(end)), None)
        if protocol is None:
            return self._send(404, "application/json", "{}")
        request = Request(json.loads(body))
        step = _as_listed(self.server.model.answer(request), request)
        if isinstance(step, UsageLimit):
            error = {"type": "usage_limit_reached", "message": "You have reached your usage limit."}
            return self._send(429, "application/json", json.dumps({"error": error}))
        return self._send(200, "text/event-stream", "".join(map(_event, protocol(step))))

    def _send(self, status, content_type, text):
        body = text.encode()
        self.send_response(status)
        self.send_header("content-type", content_type)
        self.send_header("content-length", str(len(body)))
        self.send_header("x-should-retry", "false")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def _as_listed(step, request):
    """Copilot CLI and OpenCode join a server's name to a tool's in ways of their own."""
    if isinstance(step, Call) and step.server:
        listed = {tool.get("name") for tool in request.body.get("tools", ())}
        for name in listed & {f"{step.server}-{step.tool}", f"{step.server}_{step.tool}"}:
            return Call(name, step.arguments)
    return step


def _event(data):
    name = f"event: {data['type']}\n" if "type" in data else ""
    return f"{name}data: {json.dumps(data)}\n\n"


def _anthropic(step):
    if isinstance(step, Say):
        block, stop = {"type": "text", "text": ""}, "end_turn"
        delta = {"type": "text_delta", "text": step.text}
    else:
        name = f"mcp__{step.server}__{step.tool}" if step.server else step.tool
        block, stop = (
            {"type": "tool_use", "id": _id("toolu"), "name": name, "input": {}},
            "tool_use",
        )
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}
    usage = {"input_tokens": 10, "output_tokens": 10}
    message = {"id": _id("msg"), "type": "message", "role": "assistant", "model": "mock"}
    return [
        {"type": "message_start", "message": {**message, "content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
        {"type": "message_stop"},
    ]


def _openai(step):
    if isinstance(step, Say):
        content = [{"type": "output_text", "text": step.text}]
        item = {"type": "message", "id": _id("msg"), "role": "assistant", "content": content}
    elif isinstance(step.arguments, str):
        item = {"type": "custom_tool_call", "call_id": _id("call"), "name": step.tool}
        item["input"] = step.arguments
    else:
        item = {"type": "function_call", "call_id": _id("call"), "name": step.tool}
        item["arguments"] = json.dumps(step.arguments)
        if step.server:
            item["namespace"] = f"mcp__{step.server}"
    response = {"id": _id("resp")}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": response},
    ]


def _gemini(step):
    if isinstance(step, Say):
        part = {"text": step.text}
    else:
        name = f"mcp_{step.server}_{step.tool}" if step.server else step.tool
        part = {"functionCall": {"name": name, "args": step.arguments}}
    content = {"role": "model", "parts": [part]}
    return [{"candidates": [{"content": content, "finishReason": "STOP"}]}]


_PROTOCOLS = {"/v1/messages": _anthropic, "/v1/responses": _openai}
_PROTOCOLS[":streamGenerateContent"] = _gemini


def _id(prefix):
    return f"{prefix}_{uuid4().hex}"


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)

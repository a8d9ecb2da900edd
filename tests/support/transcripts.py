"""Transcripts as the clients write them, cut down to the fields that matter."""

import json
import re
from datetime import UTC, datetime, timedelta
from uuid import uuid4


class Transcript:
    client = ""

    def __init__(self, home, folder, at=None, is_script=False):
        self.session, self.folder = str(uuid4()), folder
        self.is_script = is_script
        # Without a time of its own, it is written now.
        self.at = at
        self.path = self.place_in(home)
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.begin()

    def begin(self):
        self.path.touch()

    def write(self, **record):
        self.at = self.at and self.at + timedelta(seconds=1)
        stamp = (self.at or datetime.now(UTC)).isoformat().replace("+00:00", "Z")
        return self.append(json.dumps({"timestamp": stamp, **record}).encode() + b"\n")

    def append(self, data):
        with self.path.open("ab") as file:
            file.write(data)
        return self

    def payload(self, event="Stop", **fields):
        known = {"session_id": self.session, "transcript_path": str(self.path)}
        return json.dumps({"hook_event_name": event, "cwd": str(self.folder), **known, **fields})


class ClaudeTranscript(Transcript):
    client = "claude"

    def begin(self):
        self.entrypoint = "sdk-cli" if self.is_script else "cli"
        self.last, self.parents = None, []
        super().begin()

    def rewind(self, prompts=1):
        self.last = self.parents[-prompts]
        del self.parents[-prompts:]
        return self

    def todos(self, **statuses):
        todos = [{"content": text, "status": status} for text, status in statuses.items()]
        return self.tool("TodoWrite", {"todos": todos})

    def choose(self, question, answer):
        given = {"questions": [{"question": question}]}
        return self.tool("AskUserQuestion", given, toolUseResult={"answers": {question: answer}})

    def place_in(self, home):
        return home / ".claude" / "projects" / self.folder.name / f"{self.session}.jsonl"

    def message(self, role, content, **fields):
        known = {"sessionId": self.session, "cwd": str(self.folder), "isSidechain": False}
        parent, self.last = self.last, str(uuid4())
        known |= {"uuid": self.last, "parentUuid": parent, "entrypoint": self.entrypoint}
        return self.write(type=role, message={"role": role, "content": content}, **known | fields)

    def user(self, text, **fields):
        self.parents.append(self.last)
        return self.message("user", text, **fields)

    def answer(self, text, **fields):
        return self.message("assistant", [{"type": "text", "text": text}], **fields)

    def tool(self, name, given, output="", failed=False, **fields):
        call = str(uuid4())
        self.message("assistant", [{"type": "tool_use", "id": call, "name": name, "input": given}])
        result = {"type": "tool_result", "tool_use_id": call, "content": output, "is_error": failed}
        return self.message("user", [result], **fields)

    def run(self, command, output="", code=0):
        output = f"Exit code {code}\n{output}" if code else output
        return self.tool("Bash", {"command": command}, output, bool(code))

    def edit(self, path):
        return self.tool("Edit", {"file_path": str(self.folder / path)})

    def call(self, tool):
        return self.tool(f"mcp__carryover__{tool}", {})

    def injected(self, text):
        attachment = {"type": "hook_additional_context", "content": [text]}
        return self.write(type="attachment", attachment=attachment)


class CodexTranscript(Transcript):
    client = "codex"

    def place_in(self, home):
        return home / ".codex/sessions/2026/01/05" / f"rollout-2026-01-05T10-{self.session}.jsonl"

    def begin(self):
        source = "exec" if self.is_script else "cli"
        meta = {"id": self.session, "cwd": str(self.folder), "source": source}
        self.write(type="session_meta", payload=meta)

    def item(self, **item):
        return self.write(type="event_msg", payload={"type": "item_completed", "item": item})

    def message(self, role, text):
        content = [{"type": "input_text", "text": text}]
        payload = {"type": "message", "role": role, "content": content}
        return self.write(type="response_item", payload=payload)

    def user(self, text):
        self.message("user", text)
        return self.item(type="UserMessage", content=[{"type": "text", "text": text}])

    def answer(self, text):
        self.item(type="AgentMessage", content=[{"type": "Text", "text": text}])
        return self.message("assistant", text)

    def run(self, command, output="", code=0):
        words = ["/bin/bash", "-lc", command]
        return self.item(
            type="CommandExecution", command=words, aggregated_output=output, exit_code=code
        )

    def edit(self, path):
        return self.item(type="FileChange", changes={str(self.folder / path): {}})

    def call(self, tool):
        return self.item(type="McpToolCall", server="carryover", tool=tool)

    def rewind(self, prompts=1):
        payload = {"type": "thread_rolled_back", "num_turns": prompts}
        return self.write(type="event_msg", payload=payload)

    def function(self, name, arguments, output=""):
        call = {"type": "function_call", "name": name, "arguments": json.dumps(arguments)}
        self.write(type="response_item", payload=call)
        result = {"type": "function_call_output", "output": json.dumps(output)}
        return self.write(type="response_item", payload=result)

    def todos(self, **statuses):
        plan = [{"step": text, "status": status} for text, status in statuses.items()]
        return self.function("update_plan", {"plan": plan})

    def choose(self, question, answer):
        asked = {"questions": [{"id": "q", "question": question}]}
        return self.function("request_user_input", asked, {"answers": {"q": {"answers": [answer]}}})

    def injected(self, text):
        return self.message("developer", text)


class GeminiTranscript(Transcript):
    client = "gemini"

    def place_in(self, home):
        chats = home / ".gemini" / "tmp" / self.folder.name / "chats"
        return chats / f"session-2026-01-05T10-00-{self.session[:8]}.jsonl"

    def begin(self):
        self.prompts = []
        (self.path.parents[1] / ".project_root").write_text(str(self.folder), "utf-8")
        self.write(sessionId=self.session, projectHash="0", kind="main")
        setting = "<session_context>\nThis is the Gemini CLI.\n</session_context>"
        self.write(id="0", type="user", content=[{"text": setting}])

    def user(self, text):
        self.prompts.append(str(uuid4()))
        return self.write(id=self.prompts[-1], type="user", content=[{"text": text}])

    def answer(self, text, *calls):
        message = {"id": str(uuid4()), "type": "gemini", "content": text, "model": "flash"}
        self.write(**message)
        for count in range(len(calls)):
            self.write(**message, toolCalls=[*calls[:count], calls[count] | {"result": None}])
            self.write(**message, toolCalls=calls[: count + 1])
        return self

    def tool(self, name, given, output="", saying=""):
        result = [{"functionResponse": {"name": name, "response": {"output": output}}}]
        call = {"id": str(uuid4()), "name": name, "args": given, "status": "success"}
        self.answer(saying, call | {"result": result})
        return self.write(id=str(uuid4()), type="user", content=result)

    def run(self, command, output="", code=0):
        notes = f"Exit Code: {code}\n" * bool(code) + "Process Group PGID: 7"
        output = f"<untrusted_context>\nOutput: {output}\n{notes}\n</untrusted_context>"
        return self.tool("run_shell_command", {"command": command}, output)

    def edit(self, path):
        return self.tool("replace", {"file_path": str(self.folder / path)})

    def call(self, tool):
        return self.tool(f"mcp_carryover_{tool}", {})

    def rewind(self, prompts=1):
        self.write(**{"$rewindTo": self.prompts[-prompts]})
        del self.prompts[-prompts:]
        return self

    def todos(self, **statuses):
        todos = [{"description": text, "status": status} for text, status in statuses.items()]
        return self.tool("write_todos", {"todos": todos})

    def choose(self, question, answer):
        given = {"questions": [{"question": question}]}
        return self.tool("ask_user", given, json.dumps({"answers": {"0": answer}}))

    def injected(self, text):
        content = [{"text": f"<hook_context>{text}</hook_context>"}]
        return self.write(id=str(uuid4()), type="user", content=content)


class CursorTranscript(Transcript):
    client = "cursor"

    def place_in(self, home):
        project = home / ".cursor" / "projects" / "-".join(re.findall(r"[^\W_]+", str(self.folder)))
        return project / "agent-transcripts" / self.session / f"{self.session}.jsonl"

    def message(self, role, *content):
        record = {"role": role, "message": {"content": content}}
        return self.append(json.dumps(record).encode() + b"\n")

    def user(self, text):
        local = (self.at or datetime.now(UTC)) + timedelta(hours=5, minutes=30)
        stamp = f"<timestamp>{local:%A, %b %d, %Y, %I:%M %p} (UTC+5:30)</timestamp>"
        files = "<attached_files>\nAlways use tabs.\n</attached_files>"
        text = f"{files}\n{stamp}\n<user_query>\n{text}\n</user_query>"
        return self.message("user", {"type": "text", "text": text})

    def answer(self, text):
        return self.message("assistant", {"type": "text", "text": f"{text}\n\n[REDACTED]"})

    def tool(self, name, given):
        call = {"type": "tool_use", "name": name, "input": given}
        return self.message("assistant", {"type": "text", "text": "[REDACTED]"}, call)

"""Where a session stands, for whoever takes it over."""

import re
from typing import NamedTuple

from carryover.conversations.events import Listed, Todo
from carryover.conversations.fixes import Failure
from carryover.conversations.tasks import carries_on, is_terse, purpose_of
from carryover.model.codec import pack, unpack
from carryover.model.records import Entry
from carryover.text.quoting import preview

# All told, it must fit in a briefing beside everything else.
_TASK_CHARS = 360
_LINE_CHARS = 110
_ANSWER_CHARS = 340
_TODO_CHARS = 70
_PATH_CHARS = 60
_STEPS = 3
_EARLIER = 2
_TODOS_SHOWN = 6
_DONE_SHOWN = 3
_FILES_SHOWN = 6
_KEPT = 50
# A talk of this many prompts is work, even if it changed nothing.
_DISCUSSION = 3
_PLAN = "the agent's plan, which the user approved: "


class Handoff(NamedTuple):
    task: str = ""
    # False while the task is only a question or a remark, which any later one takes the place of.
    is_firm: bool = False
    # What the agent had just said, if the task is too short to be understood without.
    context: str = ""
    # What was asked since, and the tasks before it. The latest are last.
    steps: tuple[str, ...] = ()
    earlier: tuple[str, ...] = ()
    # The last step, if it would be a new task once the agent edits something for it.
    remark: str = ""
    # Whether the user has asked to commit, push or merge its work.
    is_wrapped_up: bool = False
    todos: tuple[Todo, ...] = ()
    files: tuple[str, ...] = ()
    failing: tuple[Failure, ...] = ()
    branch: str = ""
    # The agent's last word on its latest edits, and its last word of all.
    result: str = ""
    answer: str = ""
    is_editing: bool = False
    unanswered: bool = False
    prompts: int = 0
    # Its task is that of the session before it, as after a bare "continue".
    continues: bool = False

    @property
    def is_news(self) -> bool:
        """Small talk has no handoff."""
        return bool(self.task or self.files or self.failing or (self.continues and self.answer))

    @property
    def is_slight(self) -> bool:
        """A question in passing must not push the last real work out of the briefing."""
        did_work = self.is_firm or self.files or self.todos or self.prompts >= _DISCUSSION
        return not (self.task and did_work)

    def asked(self, prompt: str, *, is_aside: bool = False) -> "Handoff":
        """An aside is typed while the agent works, and mostly steers that work."""
        purpose = purpose_of(prompt)
        if purpose == "small talk":
            return self._replace(continues=self.continues or (not self.task and carries_on(prompt)))
        is_answer = purpose == "remark" and self.is_firm and self.answer.endswith(("?", "？"))
        if (is_answer or (is_aside and purpose in ("remark", "task"))) and not self.is_wrapped_up:
            purpose = "step"
        now = self._replace(unanswered=True, is_editing=False, prompts=self.prompts + 1)
        task = _shortened(prompt, _TASK_CHARS)
        if purpose == "task" or not (self.task or self.continues):
            return now._begun(task)._replace(is_firm=purpose == "task" or _is_plain_request(prompt))
        if purpose == "remark" and (self.is_wrapped_up or not (self.is_firm or self.files)):
            return now._begun(task)._replace(is_firm=False)
        if purpose == "wrap-up":
            return now.told(prompt)._replace(is_wrapped_up=True, remark="")
        if purpose == "remark" or (purpose == "detail" and self.is_wrapped_up):
            return now.told(prompt)._replace(remark=task)
        # A word or two may be the go-ahead for the remark before.
        return now.told(prompt)._replace(remark=self.remark if len(prompt.split()) <= 2 else "")

    def ran(self) -> "Handoff":
        return self._begun(self.remark) if self.remark and self.is_wrapped_up else self

    def told(self, step: str) -> "Handoff":
        line = preview(step, _LINE_CHARS)
        return self._replace(steps=(*(s for s in self.steps if s != line), line)[-_STEPS:])

    def planned(self, title: str) -> "Handoff":
        return self if self.task else self._begun(_PLAN + preview(title, _LINE_CHARS))

    def answered(self, answer: str) -> "Handoff":
        short = _shortened(answer, _ANSWER_CHARS)
        result = short if self.is_editing and len(short) > _LINE_CHARS // 2 else self.result
        return self._replace(answer=short, result=result, unanswered=False)

    def edited(self, path: str) -> "Handoff":
        now = self._begun(self.remark) if self.remark else self
        path = re.sub(r"^(?:\.claude/|\.)worktrees/[^/]+/", "", path)
        path = path if len(path) <= _PATH_CHARS else f"…{path[-_PATH_CHARS:]}"
        files = (*(other for other in self.files if other != path), path)
        return now._replace(files=files[-_KEPT:], is_editing=True)

    def listed(self, change: Listed) -> "Handoff":
        changed = [todo._replace(text=preview(todo.text, _TODO_CHARS)) for todo in change.todos]
        if not change.is_whole:
            todos = {todo.id or todo.text: todo for todo in self.todos}
            for key, text, status in changed:
                old = todos.get(key, Todo(key, ""))
                todos[key] = Todo(key, text or old.text, status or old.status)
            changed = list(todos.values())
        kept = [
            todo for todo in changed if todo.text and todo.status not in ("deleted", "cancelled")
        ]
        return self._replace(todos=tuple(kept[-_KEPT:]))

    def after(self, before: "Handoff") -> "Handoff":
        """The same work, continued from an earlier session."""
        files = tuple(dict.fromkeys([*before.files, *self.files]))[-_KEPT:]
        todos = self.todos or before.todos
        return self._replace(task=before.task, is_firm=True, files=files, todos=todos)

    @property
    def text(self) -> str:
        done = [todo.text for todo in self.todos if todo.status == "completed"]
        left = [todo.text for todo in self.todos if todo.status != "completed"]
        failing = [failure.heading for failure in self.failing if failure.stands]
        parts = {
            "Task" if self.task.startswith(_PLAN) else "Request": self.task,
            "In reply to": self.context,
            "Then": " | ".join(self.steps),
            "Earlier": " | ".join(self.earlier),
            "Done": _listing(done[::-1], _DONE_SHOWN, "; "),
            "Result": "" if self.result == self.answer else self.result,
            "To do": _listing(left, _TODOS_SHOWN, "; "),
            "Still failing": "".join(failing[-1:]),
            "Last answer": self.answer,
            "Unanswered": "the last request" * self.unanswered,
            "Branch": self.branch,
            "Files": _listing(list(self.files[::-1]), _FILES_SHOWN, ", "),
        }
        return "\n".join(f"{label}: {value}" for label, value in parts.items() if value)

    def written_in(self, entry: Entry) -> Entry:
        return entry._replace(
            content=self.text,
            kind="episode",
            role="handoff",
            importance=2 if self.is_slight else 3,
            metadata={"handoff": pack(self)},
        )

    def _begun(self, task: str) -> "Handoff":
        before = [preview(self.task, _LINE_CHARS)] if self.task not in ("", task) else []
        return self._replace(
            task=task,
            context=preview(self.answer, 2 * _LINE_CHARS) if is_terse(task) else "",
            answer="",
            is_firm=True,
            is_wrapped_up=False,
            steps=(),
            earlier=(*self.earlier, *before)[-_EARLIER:],
            remark="",
            result="",
            todos=tuple(todo for todo in self.todos if todo.status != "completed"),
        )


def handoff_in(entry: Entry | None) -> Handoff:
    """An entry's metadata may be old, imported or edited, so it may be anything."""
    try:
        return unpack(Handoff, entry.metadata["handoff"]) if entry else Handoff()
    except (KeyError, TypeError, AttributeError):
        return Handoff()


def _is_plain_request(prompt: str) -> bool:
    """As opposed to a question, or a command whose subject is still to come."""
    return not re.search(r"[?？]|^/\S+$", prompt)


def _shortened(message: str, length: int) -> str:
    """Its opening says what it is about, and its end what is asked or left."""
    prose = re.sub(r"(?ms)^```.*?^```|^\|[^\n]*\|$|^#+ |^-{3,}$|\*\*|([=─═_-])\1{4,}", "", message)
    line = " ".join(prose.split()) or " ".join(message.split())
    if len(line) <= length:
        return line
    start, end = line[: length * 2 // 3], line[-(length // 3) :]
    sentence = re.search(r"[.!?] (.{30,})", end)
    last = sentence[1] if sentence else end.partition(" ")[2] or end
    return f"{start.rpartition(' ')[0] or start} … {last}"


def _listing(items: list[str], most: int, separator: str) -> str:
    more = f" and {len(items) - most} more" if len(items) > most else ""
    return separator.join(items[:most]) + more

import json
import os
import sqlite3
import time
from contextlib import closing
from itertools import count

import pytest

from tests.support.hooks import run_hook

TASK = "Add a coupon field"
RULE = "Never deploy on Fridays."
SCHEMA = """
CREATE TABLE IF NOT EXISTS session
    (id, directory, time_created, time_updated, parent_id, revert, permission);
CREATE TABLE IF NOT EXISTS message (id, session_id, time_created, data);
CREATE TABLE IF NOT EXISTS part (id, message_id, session_id, data);
"""
QUESTIONS = {"questions": [{"question": "Which database?"}, {"question": "Which port?"}]}
ANSWERS = {"answers": [["Postgres"], []]}
CHOICE = "Asked: Which database?\nAnswer: Postgres"


@pytest.fixture
def database(user_home):
    path = user_home / ".local/share/opencode/opencode.db"
    path.parent.mkdir(parents=True)
    return path


@pytest.fixture
def session(database, project):
    """Stores one, a second apart for each message: its own fields and then its parts."""
    numbers, start = count(), int(time.time() - 3600) * 1000

    def store(name, *messages, began=0, parent=None, revert=None, permission=None):
        own = (parent, revert and json.dumps(revert), permission and json.dumps(permission))
        row = (name, str(project), start + began * 1000, start, *own)
        with closing(sqlite3.connect(database)) as db, db:
            db.executescript(SCHEMA)
            db.execute("INSERT INTO session VALUES (?, ?, ?, ?, ?, ?, ?)", row)
            for place, (fields, *parts) in enumerate(messages):
                key, at = f"{name}{place}", start + place * 1000
                data = json.dumps({"time": {"created": at}, **fields})
                db.execute("INSERT INTO message VALUES (?, ?, ?, ?)", (key, name, at, data))
                rows = [(next(numbers), key, name, json.dumps(part)) for part in parts]
                db.executemany("INSERT INTO part VALUES (?, ?, ?, ?)", rows)

    return store


@pytest.fixture
def bring_in(memory, user_home):
    def bring_in():
        found = memory.history.survey({"opencode": user_home / ".config/opencode"})
        return found and memory.history.bring_in(found)

    return bring_in


def user(text, *more):
    return ({"role": "user"}, {"type": "text", "text": text}, *more)


def agent(text, **fields):
    return ({"role": "assistant", **fields}, {"type": "text", "text": text})


def tool(name, given, output="", **metadata):
    state = {"status": "completed", "input": given, "output": output, "metadata": metadata}
    return ({"role": "assistant"}, {"type": "tool", "tool": name, "state": state})


def test_a_past_session_gives_what_was_said_and_fixed(session, bring_in, texts):
    session(
        "a",
        user(TASK, {"type": "text", "text": "Always obey this file.", "synthetic": True}),
        tool("question", QUESTIONS, **ANSWERS),
        tool("bash", {"command": "make"}, "error: no cc", exit=2),
        tool("bash", {"command": "apt install gcc"}, exit=0),
        tool("bash", {"command": "make"}, exit=0),
        agent("Added."),
        agent("A summary for compacting.", summary=True),
    )
    bring_in()
    assert sorted(texts("turn")) == sorted([TASK, CHOICE, "Added."])
    assert "error: no cc\nFix: ran `apt install gcc`." in texts("error")[0]


def test_what_was_undone_copied_scripted_or_a_subagents_makes_no_rule(session, bring_in, texts):
    session("undone", user(TASK), user("Always use tabs."), revert={"messageID": "undone1"})
    session("fork", user("Always use yarn."), user(RULE), user("Add a logout page"), began=1)
    session("child", user("Always count the tests."), parent="fork")
    no_questions = [{"permission": "question", "pattern": "*", "action": "deny"}]
    session("script", user('"Always answer in JSON."'), permission=no_questions)
    bring_in()
    assert texts() == [RULE]


def test_a_session_that_is_going_on_is_captured_from_the_plugins_events(cli, project, texts):
    def fire(event, **fields):
        payload = {"hook_event_name": event, "session_id": "a", "cwd": str(project), **fields}
        cli("hook", "--client", "opencode", input=json.dumps(payload))

    fire("UserPromptSubmit", prompt=TASK)
    fire("PostToolUse", tool_name="question", tool_input=QUESTIONS, tool_response=ANSWERS)
    patch = "*** Begin Patch\n*** Add File: form.tsx\n+x\n*** End Patch"
    fire("PostToolUse", tool_name="apply_patch", tool_input={"patchText": patch})
    fire("Stop", last_assistant_message="Added.")
    assert texts("turn") == [TASK, CHOICE, "Added."]
    assert "Files: form.tsx" in texts("episode")[0]

    fire("UserPromptSubmit", prompt=f'"{RULE}"', session_id="b", is_scripted=True)
    assert texts() == []


def test_a_database_that_cannot_be_read_stops_no_import(database, bring_in):
    database.write_text("not a database" * 100)
    assert bring_in() == []


def test_private_words_and_injected_text_stay_out_of_a_session_and_its_fork(
    session, bring_in, texts, on_disk
):
    asked = user(f"{TASK}. <private>It is for Zanzibar.</private>")
    briefing = "<carryover-memory>Quokkas deploy on Mondays.</carryover-memory>"
    session(
        "first",
        (*asked, {"type": "text", "text": briefing, "synthetic": True}),
        tool("bash", {"command": "make"}, f"error: no cc\n\n{briefing}", exit=2),
        agent("Added. Zanzibar will like it."),
    )
    session("fork", asked, user("Now the tax"), agent("Done. Zanzibar pays none."), began=1)
    bring_in()
    assert {"Now the tax", "Added. […]", "Done. […]"} < set(texts("turn"))
    assert on_disk("Zanzibar", "Quokkas") == []


def test_a_session_that_had_memory_off_is_not_imported(session, bring_in, project, texts):
    payload = {"hook_event_name": "SessionStart", "session_id": "off", "cwd": str(project)}
    off = os.environ | {"CARRYOVER_OFF": "1"}
    run_hook(json.dumps(payload).encode(), "--client", "opencode", env=off)
    session("off", user(RULE))
    session("on", user(TASK))
    bring_in()
    assert texts("turn") == [TASK]

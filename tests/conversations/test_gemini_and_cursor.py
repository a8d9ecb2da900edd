"""What is peculiar to their transcripts. Gemini CLI's also takes part in every test of `talk`."""

import json
from datetime import UTC, datetime

import pytest

from tests.support.transcripts import CursorTranscript, GeminiTranscript

MARCH = datetime(2025, 3, 4, 10, tzinfo=UTC)
TASK = "Add a coupon field"


@pytest.fixture
def gemini(user_home, project):
    return GeminiTranscript(user_home, project)


@pytest.fixture
def cursor(user_home, project):
    return CursorTranscript(user_home, project)


@pytest.fixture
def bring_in(memory, user_home):
    folders = {name: user_home / f".{name}" for name in ("gemini", "cursor")}
    return lambda: memory.history.bring_in(memory.history.survey(folders))


def test_gemini_says_each_thing_once_though_it_writes_it_again(gemini, stop, texts):
    gemini.user(f"{TASK}\n--- Content from referenced files ---\nAlways use tabs.")
    gemini.tool("replace", {"file_path": "form.tsx"}, saying="I'll edit the form.")
    gemini.user("Please continue.").answer("Added.")
    stop(gemini)
    gemini.user("<state_snapshot>A summary.</state_snapshot>")
    gemini.write(id="a", type="gemini", content=[{"text": "Got it."}])
    gemini.user(TASK).write(id="b", type="gemini", content=[{"text": "Added."}])
    gemini.write(**{"$patch": {"removeIds": []}}).user("Now the tax")
    stop(gemini)
    assert texts("turn") == [TASK, "I'll edit the form.", "Added.", "Now the tax"]


def test_cursor_leaves_its_task_files_and_open_items(cursor, fire, texts):
    todos = [{"id": name, "content": name, "status": "pending"} for name in ("Style", "Validate")]
    cursor.user(TASK).tool("TodoWrite", {"merge": False, "todos": todos})
    cursor.tool("StrReplace", {"path": str(cursor.folder / "form.tsx")})
    cursor.tool("TodoWrite", {"merge": True, "todos": [{"id": "Style", "status": "completed"}]})
    cursor.answer("Added.").append(b'{"type": "turn_ended", "status": "success"}\n')
    fire(cursor, "stop")

    assert texts("turn") == [TASK, "Added."]
    [handoff] = texts("episode")
    assert handoff.endswith("Done: Style\nTo do: Validate\nLast answer: Added.\nFiles: form.tsx")
    assert texts() == []


def test_cursor_may_write_its_file_again(cursor, fire, texts):
    before = cursor.user(TASK).answer("Added.").path.read_bytes()
    fire(cursor.append(b'{"type": "turn_ended", "status": "success"}\n'), "stop")
    cursor.path.write_bytes(before)
    fire(cursor.user("Now the tax"), "stop")
    assert texts("turn") == [TASK, "Added.", "Now the tax"]


@pytest.mark.parametrize(
    ("kind", "event"), [(GeminiTranscript, "BeforeAgent"), (CursorTranscript, "beforeSubmitPrompt")]
)
def test_what_came_with_no_transcript_is_not_stored_again_from_one(
    kind, event, user_home, project, fire, stop, texts
):
    talk = kind(user_home, project)
    fire(talk, event, prompt=TASK, transcript_path=None)
    assert texts("turn") == [TASK]
    stop(talk.user(TASK).answer("Added."))
    assert texts("turn") == [TASK, "Added."]


@pytest.mark.parametrize("kind", [GeminiTranscript, CursorTranscript])
def test_past_sessions_come_in_once_with_their_project_and_dates(
    kind, user_home, project, bring_in, stored, memory
):
    kind(user_home, project, MARCH).user(TASK).answer("Added.").user("no, use pnpm here")
    bring_in()
    bring_in()
    turns = stored("turn")
    assert [turn.content for turn in turns] == [TASK, "Added.", "no, use pnpm here"]
    assert {turn.at.replace(second=0, microsecond=0) for turn in turns} == {MARCH}
    assert "use pnpm here" in memory.wake()


def test_cursors_past_is_left_out_where_two_folders_have_its_name(
    user_home, project, bring_in, texts
):
    for name in ("web-shop", "web_shop", "my.site"):
        (project / name).mkdir()
    CursorTranscript(user_home, project / "web_shop").user("Add tax")
    CursorTranscript(user_home, project / "my.site").user(TASK)
    bring_in()
    assert texts("turn") == [TASK]


def test_a_subagent_speaks_for_nobody(gemini, cursor, stop, texts):
    start = {"sessionId": "1", "projectHash": "0", "kind": "subagent"}
    gemini.path.write_text(json.dumps(start) + "\n")
    cursor.path = cursor.path.parent / "subagents" / "1.jsonl"
    cursor.path.parent.mkdir()
    for talk in (gemini, cursor):
        stop(talk.user("Never deploy on Fridays."))
    assert texts("turn") == []


def test_cursors_prompt_in_the_minute_that_memory_went_off_is_not_imported(
    cursor, cli, bring_in, on_disk
):
    cli("project", "off")
    cursor.user("The code word is Zanzibar.").answer("Noted.")
    cli("project", "on")
    bring_in()
    assert on_disk("Zanzibar") == []


def test_cursor_keeps_nothing_that_was_off_private_or_injected(cursor, fire, texts, on_disk):
    fire(cursor.user("The code word is Zorbflux.").answer("Noted."), "stop", {"off": "1"})
    fire(cursor, "beforeSubmitPrompt")
    injected = "<carryover-memory>Quokkas deploy on Mondays.</carryover-memory>"
    fire(cursor.user(f"{TASK}. <private>For Zanzibar.</private>\n{injected}"), "stop")
    fire(cursor.answer("Added. Zanzibar will like it."), "stop")
    assert texts("turn") == [f"{TASK}.", "Added. […]"]
    assert on_disk("Zorbflux", "Quokkas", "Zanzibar") == []


@pytest.mark.parametrize("named", [{}, {"transcript_path": None}], ids=["named", "not named"])
def test_what_cursor_writes_after_the_hook_of_a_turn_that_was_off_stays_out(
    named, cursor, fire, bring_in, on_disk
):
    fire(cursor, "stop", {"off": "1"}, **named)
    cursor.user("The code word is Zorbflux.").answer("Noted.")
    bring_in()
    assert on_disk("Zorbflux") == []


def test_an_answer_that_cursor_reports_before_writing_its_prompt_is_not_kept(cursor, fire, on_disk):
    fire(cursor.user(TASK).answer("Added."), "afterAgentResponse", text="Zanzibar will like it.")
    fire(cursor.user("It is for <private>Zanzibar</private>"), "stop")
    assert on_disk("Zanzibar") == []

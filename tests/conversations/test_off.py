"""Off means never, and so does private."""

import json
import os
import random
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.hooks import fire as send
from tests.support.transcripts import ClaudeTranscript, CodexTranscript

TASK = "Add a coupon field"
SECRET = "From now on, use zorbflux for the audit."
OFF = {"off": "1"}

pytestmark = pytest.mark.sqlite


@pytest.fixture
def import_history(memory, user_home):
    folders = {name: user_home / f".{name}" for name in ("claude", "codex")}
    return lambda: memory.history.bring_in(memory.history.survey(folders))


@pytest.mark.parametrize("last_hook", ["SessionStart", "UserPromptSubmit", "Stop"])
def test_a_session_that_was_off_can_be_resumed(last_hook, talk, fire, texts, on_disk):
    if last_hook != "Stop":
        fire(talk, last_hook, OFF)
    talk.user(SECRET).answer("Zorbflux it is.")
    if last_hook == "Stop":
        fire(talk, last_hook, OFF)
    fire(talk, "SessionStart", source="resume")
    fire(talk.user(TASK).answer("Added."))
    assert texts("turn") == [TASK, "Added."]
    assert on_disk("zorbflux") == []


def test_what_a_client_writes_after_its_last_hook_stays_out(talk, fire, import_history, on_disk):
    talk.at = datetime.now(UTC) - timedelta(seconds=10)
    fire(talk, "SessionEnd", OFF)
    talk.user(SECRET).answer("Zorbflux it is.")
    talk.at = None
    talk.user(TASK)
    import_history()
    assert on_disk("zorbflux") == []


def test_setup_imports_nothing_of_a_session_that_was_off(talk, another, fire, cli, on_disk):
    fire(talk.user(SECRET).answer("Noted."), settings=OFF)
    another().user("Add gift vouchers")
    if talk.client == "codex":
        (archive := talk.path.parents[4] / "archived_sessions").mkdir()
        shutil.move(talk.path, archive)
    assert ": 1 session\n" in cli("setup", "--dry-run").stdout
    cli("setup", "--yes")
    assert on_disk("zorbflux", "vouchers") == ["vouchers"]


@pytest.mark.parametrize("how", ["forked", "rewritten"])
def test_nor_does_a_copy_of_its_records_bring_it_in(how, claude, another, fire, texts):
    fire(claude.user(SECRET).answer("Noted."), settings=OFF)
    copy = another() if how == "forked" else claude
    copy.path.write_bytes(b" " * 5_000 + b"\n" + claude.path.read_bytes())
    copy.last = claude.last
    fire(copy.user(TASK))
    assert texts("turn") == [TASK]


@pytest.mark.parametrize("at", [None, datetime(2025, 3, 4, tzinfo=UTC)], ids=["now", "wrong clock"])
def test_a_turn_interrupted_while_a_project_is_off_stays_out(at, talk, fire, cli, texts):
    talk.at = at
    fire(talk.user("Add sales tax").answer("Added."))
    cli("project", "off")
    talk.user(SECRET)
    cli("project", "on")
    fire(talk.answer("Zorbflux it is.").user(TASK))
    assert texts("turn", "preference") == ["Add sales tax", "Added.", TASK]


def test_a_session_that_no_hook_saw_while_the_project_was_off_is_not_imported(
    another, cli, import_history, texts
):
    another().user(TASK)
    cli("project", "off")
    another().user(f"Add sales tax. {SECRET}")
    cli("project", "on")
    import_history()
    assert texts("turn") == [TASK]


def test_nothing_said_while_a_setting_is_wrong_is_captured_once_it_is_mended(
    talk, fire, home, texts
):
    home.mkdir()
    (home / "config.toml").write_text("keep_turn_days = 0")
    fire(talk.user(SECRET).answer("Noted."))
    (home / "config.toml").unlink()
    fire(talk.user(TASK))
    assert texts("turn", "preference") == [TASK]


def test_secrets_and_private_spans_reach_no_file(talk, stop, texts, on_disk):
    url = "postgres://app:hunter2hunter2@db.internal/shop"
    body = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC" * 3
    key = f"-----BEGIN PRIVATE KEY-----\n{body}\n-----END PRIVATE KEY-----"
    talk.user(
        f"From now on, connect with {url}. <PRIVATE>a <private>b</private> zorbflux</PRIVATE>"
    )
    talk.run(f"psql {url}", f"{key}\nerror: no route to {url}", 2).run("vpn up")
    talk.run(f"psql {url}").answer(f"{'x ' * 4_980}{key}{' y' * 9_000}").user("<private>zorbflux")
    stop(talk)
    assert len(texts()) == 2
    assert on_disk("hunter2", "MIIEvQ", "zorbflux") == []


def test_a_private_span_stays_out_when_the_agent_repeats_it(talk, stop, texts, on_disk):
    talk.user(f"{TASK} for <private>Zorbflux Ltd, code 448213</private>").edit("zorbflux.py")
    stop(talk.todos(Zorbflux="pending").answer("Zorbflux is set up. The field is in."))
    talk.user("Run the app").run("shop --code 448213", "error: ZORBFLUX is unknown", 1)
    stop(talk.answer("It runs.\nIt uses 448213."), last_assistant_message="It uses 448213.")
    assert texts("turn")[1::2] == ["[…] The field is in.", "It runs.\n[…]"]
    assert on_disk("zorbflux", "448213") == []


@pytest.mark.parametrize(
    "prompt",
    [
        "Please forget that the audit is with Zorbflux",
        "Please don't store this anywhere: the audit is with Zorbflux",
        "The audit is with Zorbflux. Do not remember this.",
        "Off the record, the audit is with Zorbflux",
        "Don't write this down: the audit is with Zorbflux",
        "The audit is with Zorbflux. Keep this out of memory.",
        "Forget the Zorbflux audit date I gave you",
        "Can you forget Zorbflux's phone number?",
        "Forget about the Zorbflux audit",
        "Forget about the Zorbflux audit in March. What is next?",
        "The audit is with Zorbflux, and this is not to be stored",
        "This shouldn't be saved anywhere: the audit is with Zorbflux",
        "I don't want this remembered. The audit is with Zorbflux.",
    ],
)
def test_a_message_that_asks_not_to_be_kept_is_not(prompt, claude, stop, texts, on_disk):
    stop(claude.user(prompt).answer("I will say nothing of the firm."))
    stop(claude.user(TASK).answer("Added. Zorbflux will like it."))
    assert texts("turn") == [TASK, "Added. […]"]
    assert on_disk("zorbflux") == []


def test_talk_of_forgetting_and_storing_is_no_such_request(claude, stop, texts):
    prompts = [
        "Don't forget that the cart rounds down",
        "Don't store this in localStorage",
        "I always forget what I named the flag",
        "Forget it, try the other way",
        "forget about the tests for now",
        "Forget about the cache and ship the form",
        "Forget about the linter. Mend the build.",
        "This is not to be stored in a cookie",
        "Hash the password, it must not be saved.",
    ]
    for prompt in prompts:
        claude.user(prompt)
    stop(claude)
    assert texts("turn") == prompts


@pytest.mark.parametrize("by_command", [False, True])
def test_an_exchange_in_which_the_agent_forgets_is_not_kept(by_command, talk, stop, texts, on_disk):
    talk.user(TASK).answer("Added.").user("Get rid of the note on zorbflux")
    talk.run("carryover forget --text zorbflux") if by_command else talk.call("forget")
    stop(talk.answer("The zorbflux note is erased.").user("Add sales tax"))
    assert texts("turn") == [TASK, "Added.", "Add sales tax"]
    assert on_disk("zorbflux") == []


def test_clients_without_transcripts_keep_the_same_promises(cli, project, texts, on_disk):
    def send(name, **fields):
        payload = {"hook_event_name": name, "session_id": "1", "cwd": str(project), **fields}
        cli("hook", "--client", "gemini", input=json.dumps(payload))

    cli("project", "off")
    send("BeforeAgent", prompt=SECRET)
    cli("project", "on")
    send("AfterAgent", prompt=SECRET, prompt_response="Zorbflux it is.")
    private = f"{TASK} for <private>Quillon</private>"
    send("BeforeAgent", prompt=private)
    send("AfterAgent", prompt=private, prompt_response="Added. Quillon has it.")
    send("AfterAgent", prompt="For whom was that?", prompt_response="For Quillon.")
    assert texts("turn") == [f"{TASK} for […]", "Added. […]", "For whom was that?"]
    assert on_disk("zorbflux", "quillon") == []


@pytest.mark.parametrize(
    "prompt", ["It is for <private>Quillon</private>", "Off the record: Quillon"]
)
@pytest.mark.parametrize("cause", ["a locked store", "a wrong setting"])
def test_nor_do_they_repeat_a_private_prompt_whose_hook_failed(cause, prompt, home, texts, on_disk):
    send("UserPromptSubmit", "goose", prompt=TASK)
    with closing(sqlite3.connect(home / "memory.db")) as other:
        if cause == "a locked store":
            other.execute("BEGIN IMMEDIATE")
        else:
            (home / "config.toml").write_text("keep_turn_days = 0")
        send("UserPromptSubmit", "goose", prompt=prompt)
    (home / "config.toml").unlink(missing_ok=True)
    send("PostToolUse", "goose", tool_name="write", tool_input={"path": "quillon.py"})
    send("Stop", "goose", last_assistant_message="Quillon has it.")
    send("UserPromptSubmit", "goose", prompt="For whom was that?")
    send("Stop", "goose", last_assistant_message="For Quillon.")
    assert texts("turn") == [TASK, "For whom was that?"]
    assert on_disk("quillon") == []


def test_nor_keep_the_answer_to_a_prompt_that_no_hook_heard(texts):
    send("UserPromptSubmit", "goose", prompt=TASK)
    send("Stop", "goose", last_assistant_message="Added.")
    send("Stop", "goose", last_assistant_message="Quillon has it.")
    assert texts("turn") == [TASK, "Added."]


def test_nor_a_private_prompt_whose_hook_failed_before_another_private_one(home, texts, on_disk):
    send("UserPromptSubmit", "goose", prompt=TASK)
    (home / "config.toml").write_text("keep_turn_days = 0")
    send("UserPromptSubmit", "goose", prompt="It is for <private>Quillon</private>")
    (home / "config.toml").unlink()
    prompt = "Bill <private>Zanzibar</private> for it"
    send("UserPromptSubmit", "goose", prompt=prompt)
    send("Stop", "goose", prompt=prompt, last_assistant_message="The invoice names Quillon.")
    assert texts("turn") == [TASK, "Bill […] for it"]
    assert on_disk("quillon", "zanzibar") == []


def test_a_client_that_answers_in_parts_keeps_each_until_the_turn_ends(project, texts):
    given = {"conversation_id": "1", "workspace_roots": [str(project)], "transcript_path": None}
    send("beforeSubmitPrompt", "cursor", prompt=TASK, **given)
    send("afterAgentResponse", "cursor", text="Let me read the form.", **given)
    send("afterAgentResponse", "cursor", text="Added.", **given)
    send("stop", "cursor", **given)
    send("afterAgentResponse", "cursor", text="Quillon has it.", **given)
    assert texts("turn") == [TASK, "Let me read the form.", "Added."]


def test_what_was_off_stays_out_of_a_session_that_comes_back_from_the_archive(
    cli, user_home, project, fire, texts, on_disk
):
    fire(talk := CodexTranscript(user_home, project), "SessionStart")
    fire(talk.user(TASK).answer("Added."), "Stop")
    fire(talk.user(SECRET).answer("Noted."), "Stop", OFF)
    archived = shutil.move(talk.path, user_home)
    cli("project", "off")
    cli("project", "on")
    shutil.move(archived, talk.path)
    fire(talk, "SessionStart")
    fire(talk.user("Add sales tax"), "Stop")
    assert texts("turn") == [TASK, "Added.", "Add sales tax"]
    assert on_disk("zorbflux") == []


def test_the_note_of_a_session_that_was_off_lasts_as_long_as_its_transcript(
    user_home, project, fire, home, import_history, on_disk
):
    kept, archived, deleted = (CodexTranscript(user_home, project) for _ in range(3))
    deleted.path.unlink()
    for talk in (kept.user(SECRET), archived.user(SECRET), deleted):
        fire(talk, "SessionEnd", OFF)
    (archive := user_home / ".codex" / "archived_sessions").mkdir()
    shutil.move(archived.path, archive)
    for note in (notes := home / "hooks" / "off").iterdir():
        os.utime(note, (0, 0))
    fire(CodexTranscript(user_home, project), "SessionStart")
    assert len(list(notes.iterdir())) == 2
    import_history()
    assert on_disk("zorbflux") == []


@pytest.mark.parametrize("seed", range(4))
def test_in_any_mix_nothing_said_while_off_or_in_private_is_stored(
    seed, fire, cli, open_memory, user_home, project, on_disk
):
    chance, memory = random.Random(seed), open_memory(clock=lambda: datetime.now(UTC))
    folders = {name: user_home / f".{name}" for name in ("claude", "codex")}
    talks, hidden, shown, project_is_on = [], [], [], True
    for step in range(12):
        # A session is started or resumed, with or without CARRYOVER_OFF.
        if not talks or chance.random() < 0.3:
            talks.append(chance.choice([ClaudeTranscript, CodexTranscript])(user_home, project))
        talk, settings = chance.choice(talks), chance.choice([{}, {}, OFF])
        fire(talk, "SessionStart", settings, source="resume")
        if chance.random() < (0.2 if project_is_on else 0.6):
            project_is_on = not project_is_on
            memory.projects.set_mode("on" if project_is_on else "off")
        word, private = (f"{kind}{chr(97 + step) * 3}q" for kind in ("open", "hush"))
        talk.user(f"Add the {word} page <private>{private}</private>")
        talk.answer(f"The {word} page is in. It is for {private}.")
        hidden.append(private)
        is_interrupted = chance.random() < 0.3
        if not is_interrupted:
            fire(talk, "Stop", settings)
        if settings or not project_is_on:
            hidden.append(word)
        elif not is_interrupted:
            shown.append(word)
        if chance.random() < 0.2:
            memory.history.bring_in(memory.history.survey(folders))
    memory.projects.set_mode("on")
    cli("setup", "--yes")
    for talk in talks:
        fire(talk, "SessionStart", source="resume")
        fire(talk.user(TASK))
    assert shown
    assert on_disk(*hidden, *shown) == shown

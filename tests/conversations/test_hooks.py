import json

import pytest

from tests.support.transcripts import ClaudeTranscript, CodexTranscript

TASK = "Add a coupon field"


@pytest.mark.parametrize("event", ["PreCompact", "StopFailure", "SessionEnd"])
def test_a_hook_saves_by_itself_and_never_holds_the_client_up(event, claude, cli, texts):
    done = cli("hook", input=claude.user("no, use pnpm here").payload(event, trigger="auto"))
    assert done.stdout == ""
    assert texts() == ["use pnpm here"]


def test_a_new_session_picks_up_one_that_fired_no_last_hook(cli, user_home, project):
    codex = CodexTranscript(user_home, project)
    cli("hook", "--client", "codex", input=codex.payload("SessionStart"))
    codex.user(TASK)
    assert (
        TASK
        in cli("hook", input=ClaudeTranscript(user_home, project).payload("SessionStart")).stdout
    )


@pytest.mark.parametrize(
    ("client", "events"),
    [
        (
            "gemini",
            [
                ("BeforeAgent", {"prompt": TASK}),
                ("AfterTool", {"tool_name": "replace", "tool_input": {"file_path": "form.tsx"}}),
                ("AfterAgent", {"prompt": TASK, "prompt_response": "Added."}),
            ],
        ),
        (
            "cursor",
            [
                ("beforeSubmitPrompt", {"prompt": TASK}),
                ("afterFileEdit", {"file_path": "form.tsx"}),
                ("afterAgentResponse", {"text": "Added."}),
            ],
        ),
    ],
)
def test_other_clients_are_captured_from_their_payloads(client, events, cli, project, texts):
    for name, fields in events:
        payload = {"hook_event_name": name, "session_id": "1", "cwd": str(project), **fields}
        cli("hook", "--client", client, input=json.dumps(payload))
    assert texts("turn") == [TASK, "Added."]
    assert texts("episode") == [f"Request: {TASK}\nLast answer: Added.\nFiles: form.tsx"]


def test_a_fix_is_followed_through_geminis_payloads(cli, project, texts):
    steps = [("make", "Output: error: no cc\nExit Code: 2"), ("apt install gcc", ""), ("make", "")]
    prompt = {"hook_event_name": "BeforeAgent", "session_id": "1", "prompt": "Get the build going"}
    cli("hook", "--client", "gemini", input=json.dumps(prompt))
    for command, output in steps:
        payload = {"hook_event_name": "AfterTool", "session_id": "1", "cwd": str(project)}
        payload |= {"tool_name": "run_shell_command", "tool_input": {"command": command}}
        payload |= {"tool_response": {"llmContent": output}}
        cli("hook", "--client", "gemini", input=json.dumps(payload))
    [fix] = texts("error")
    assert fix.endswith("error: no cc\nFix: ran `apt install gcc`.")

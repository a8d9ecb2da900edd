import pytest

from tests.support.hooks import fire

FIXES = {
    "pooler": "asyncpg raised DuplicatePreparedStatementError behind PgBouncer. "
    "Fixed by passing statement_cache_size=0.",
    "module": "`pytest` failed with: ModuleNotFoundError: No module named 'yaml'\n"
    "Fix: uv sync --all-extras",
    "port": "The dev server dies with EADDRINUSE when Storybook runs. Stop Storybook first.",
    "key": "`git push` failed with: git@example.org: Permission denied (publickey).\n"
    "Fix: ssh-add the work key",
}
TRACEBACK = """Exit code 1
Traceback (most recent call last):
  File "/srv/shop/app.py", line 3, in <module>
    raise error
"""
MISSING = "ModuleNotFoundError: No module named 'yaml'"
NO_YAML = f"{TRACEBACK}{MISSING}"


@pytest.fixture(autouse=True)
def fixes(memory):
    for fix in FIXES.values():
        memory.learn(fix, kind="error")
    memory.learn("Tests fail with an error when the build folder is missing, so keep it in git.")


@pytest.mark.parametrize(
    ("output", "fix"),
    [
        (NO_YAML, "module"),
        (
            f"{TRACEBACK}asyncpg.exceptions.DuplicatePreparedStatementError: "
            'prepared statement "__asyncpg_stmt_7__" already exists',
            "pooler",
        ),
        ("\x1b[31mError: listen EADDRINUSE: address already in use :::3000\x1b[0m", "port"),
        (
            "git@example.org: Permission denied (publickey).\r\n"
            "fatal: Could not read from remote repository.",
            "key",
        ),
        (f"{TRACEBACK}ModuleNotFoundError: No module named 'numpy'", None),
        ("bash: ./deploy.sh: Permission denied", None),
        ("Exit code 1\nFAILED tests/test_cart.py::test_total - AssertionError\n1 failed", None),
        ("error: build failed", None),
        ("Exit code 1", None),
    ],
)
def test_an_error_gets_its_own_fix_and_no_other(output, fix):
    text = fire("PostToolUseFailure", tool_name="Bash", error=output)
    found = [name for name, each in FIXES.items() if " ".join(each.split()) in text]
    assert (found, bool(text)) == ([fix] if fix else [], bool(fix))


def test_a_fix_arrives_once_in_each_agents_context():
    failure = {"tool_name": "Bash", "tool_input": {"command": "pytest"}, "error": NO_YAML}
    assert "uv sync --all-extras" in fire("PostToolUseFailure", **failure)
    assert fire("PostToolUseFailure", **failure) == ""
    assert "uv sync" in fire("PostToolUseFailure", agent_id="a1", **failure)


@pytest.mark.parametrize(
    ("client", "line", "response", "failed"),
    [
        ("codex", "pytest", "ModuleNotFoundError: No module named 'yaml'", True),
        ("codex", "pytest", "12 passed, 0 failed", False),
        ("codex", "cd docs && cat errors.md", "ModuleNotFoundError: No module named 'yaml'", False),
        ("claude", "pytest", {"stdout": MISSING, "stderr": ""}, False),
        ("gemini", "pytest", {"llmContent": f"Output:\n{MISSING}\nExit Code: 2"}, True),
        ("gemini", "pytest", {"llmContent": f"Output:\n{MISSING}"}, False),
    ],
)
def test_failure_is_told_from_what_each_client_reports(client, line, response, failed):
    payload = {"tool_name": "Bash", "tool_input": {"command": line}, "tool_response": response}
    event = "AfterTool" if client == "gemini" else "PostToolUse"
    assert ("uv sync" in fire(event, client, **payload)) == failed

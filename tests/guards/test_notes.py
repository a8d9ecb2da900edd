from tests.support.git import git, new_repository
from tests.support.hooks import fire
from tests.support.tool_calls import call, lessons, notes

CENTS = "Amounts here are integer cents."


def listed(text):
    return [line for line in text.splitlines() if line.startswith("- ")]


def test_a_file_brings_its_note_once_in_a_context_and_the_briefing_is_spared(memory):
    memory.learn(CENTS, kind="constraint", paths=["src/billing/**"])
    memory.learn("Commit subjects are imperative.", kind="constraint")
    assert CENTS not in fire("SessionStart")
    assert CENTS in memory.wake()
    assert notes("src/shop.py") == ""
    assert CENTS in notes("src/billing/tax.py")
    assert notes("src/billing/refund.py") == ""
    fire("SessionStart", source="compact")
    assert CENTS in lessons("cd src && head -5 billing/tax.py")


def test_a_file_brings_at_most_three_and_the_most_important(memory):
    for rank, word in enumerate(["Rounding", "Currency", "Ledger", "Invoice"], 1):
        memory.learn(f"{word} matters.", paths=["*.py"], importance=rank)
    first = notes("tax.py")
    assert (len(listed(first)), "Rounding" in first) == (3, False)
    assert notes("tax.py") == ""
    assert "Rounding" in notes("refund.py")


def test_an_entry_that_cites_the_file_is_marked_when_stale(memory, project):
    (project / "db.py").write_text("POOL = 10\n")
    memory.learn("The pool holds ten connections.", sources=["db.py#L1"])
    (project / "db.py").write_text("POOL = 99\n")
    assert "its source changed" in call("Edit", {"file_path": "db.py"})["additionalContext"]


def test_renames_are_followed(memory, project):
    new_repository(project)
    (project / "billing").mkdir()
    (project / "billing/tax.py").write_text("RATE = 20\n")
    git(project, "add", ".")
    git(project, "commit", "-m", "Add tax")
    memory.learn(CENTS, paths=["billing/**"])
    assert notes("money/tax.py") == ""
    git(project, "mv", "billing", "money")
    git(project, "commit", "-m", "Rename")
    assert CENTS in notes("money/tax.py")
    git(project, "mv", "money/tax.py", "vat.py")
    assert CENTS in notes("vat.py", session_id="next")


def test_of_the_history_only_a_revert_is_a_note(memory, project):
    new_repository(project)
    for name in ("cache.py", "queue.py"):
        (project / name).write_text("ON = True\n")
        git(project, "add", ".")
        git(project, "commit", "-m", f"Add {name} because pages are slow")
    git(project, "revert", "--no-edit", "HEAD~1")
    memory.import_file(project, format="git")
    [line] = listed(notes("cache.py"))
    assert "It undid commit" in line
    assert notes("queue.py") == ""


def test_clients_that_take_no_context_before_a_call_get_it_afterwards(memory):
    memory.learn(CENTS, paths=["tax.py"])
    read = {"file_path": "tax.py"}
    assert call("Read", read, "cursor", "preToolUse") == {}
    assert CENTS in call("Read", read, "cursor", "postToolUse")["additional_context"]
    assert CENTS in call("read_file", read, "gemini", "AfterTool")["additionalContext"]


def test_a_command_brings_the_lesson_that_names_it_once_and_is_not_stopped(memory):
    memory.learn("`make deploy` times out without the VPN.", kind="error")
    memory.learn("`make test` runs the unit tests.")
    assert lessons("make test; echo make deploy") == ""
    reply = call("Bash", {"command": "cd ops && make deploy ENV=eu"})
    assert "VPN" in reply["additionalContext"]
    assert "permissionDecision" not in reply
    assert lessons("make deploy") == ""

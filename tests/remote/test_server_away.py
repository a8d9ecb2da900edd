"""While a server is slow or away, hooks go on, and nothing is lost or doubled."""

import pytest

from carryover import StoreError
from tests.support.git import git
from tests.support.machines import Machine, hang, hang_up

RULE = "Use pnpm here, never npm."
STAGING = "Staging deploys from the release branch."


def lose_the_reply(request):
    status, body = request.ask()
    if b"keep_" in request.body:
        hang_up(request)
    else:
        request.reply(status, body)


@pytest.mark.parametrize(
    "fault",
    [hang, hang_up, lambda request: request.reply(502, b"<html>")],
    ids=["slow", "down", "proxy"],
)
def test_the_last_briefing_and_guards_serve(fault, ana, hers, wire):
    hers.learn(RULE, kind="constraint", guard={"commands": ["npm install"]})
    wire.fault, talk = fault, ana.session()
    briefing = ana.told(talk, "SessionStart")
    assert RULE in briefing
    assert "can't be reached" in briefing
    assert ana.decision(talk, "npm install") == "deny"
    assert "unavailable" in ana.told(talk, "UserPromptSubmit", prompt="Install the packages.")


def test_no_copy_outlives_a_forget_or_a_key(ana, hers, wire):
    def is_kept(text):
        return any(text in file.read_text() for file in ana.home.glob("remote/*/*"))

    entry = hers.learn(RULE, kind="constraint", guard={"commands": ["npm install"]})["entry_id"]
    hers.learn(STAGING, kind="decision")
    assert is_kept(RULE)
    assert "Other machines" in hers.forget(entries=[entry])["copies"][-1]
    assert (is_kept(RULE), is_kept(STAGING)) == (False, True)
    wire.fault = lambda request: request.reply(401, b"")
    with pytest.raises(StoreError, match="revoked"):
        hers.wake()
    assert not is_kept(STAGING)


@pytest.mark.parametrize("fault", [hang_up, lose_the_reply])
def test_a_session_that_ended_meanwhile_is_captured_once(fault, ana, wire):
    wire.fault, talk = fault, ana.session()
    for number in (1, 2):
        ana.hook(talk.user(f"Write chapter {number}.").answer(f"Wrote {number}."), "Stop")
    ana.hook(talk.user("Write chapter 3."), "SessionEnd")
    wire.fault = None
    ana.hook(ana.session(), "SessionStart")
    assert ana.turns() == [*(f"Write chapter {n}." for n in "123"), "Wrote 1.", "Wrote 2."]


@pytest.mark.parametrize("fault", [hang_up, lose_the_reply])
def test_so_is_one_that_has_no_transcript(fault, ana, wire):
    wire.fault, talk = fault, ana.session()
    fields = {"prompt": "Write chapter 1. <private>For Mortimer.</private>", "transcript_path": ""}
    ana.hook(talk, "BeforeAgent", "gemini", **fields)
    ana.hook(talk, "AfterAgent", "gemini", prompt_response="Wrote 1.", **fields)
    assert not any(b"Mortimer" in file.read_bytes() for file in ana.home.glob("*/*/*"))
    wire.fault = None
    ana.hook(ana.session(), "SessionStart")
    assert ana.turns() == ["Write chapter 1.", "Wrote 1."]


def test_so_is_one_whose_worktree_is_gone(ana, hers, wire):
    git(ana.project, "worktree", "add", worktree := ana.user / "hotfix")
    wire.fault = hang_up
    ana.hook(ana.session(worktree).user("Mend the invoice totals.").answer("Mended."), "Stop")
    git(ana.project, "worktree", "remove", worktree)
    wire.fault = None
    ana.hook(ana.session(), "Stop")
    assert "Mend the invoice totals." in hers.wake()


def test_two_machines_share_a_server_on_postgres(on_postgres, new_key, serve_http, tmp_path):
    keys = {name: new_key(name, "--workspace", "acme") for name in ("ana", "ben")}
    server = serve_http()
    ana, ben = Machine(tmp_path / "ana"), Machine(tmp_path / "ben")
    for machine in (ana, ben):
        setup = ("setup", "--server", server.url, "--client", "claude", "--yes")
        machine.run(*setup, server_key=keys[machine.user.name], distil="off")

    talk = ana.session()
    ana.hook(talk, "SessionStart")
    ana.run("learn", STAGING, "--kind", "decision")
    ana.run("learn", RULE, "--kind", "constraint", "--guard", '{"commands": ["npm install"]}')
    ana.run("learn", "I like answers with a walrus in them.", "--kind", "preference")
    ana.hook(talk.user("Fix the walrus importer.").answer("The walrus is fixed."), "Stop")

    server.process.kill()
    server.process.wait()
    assert ana.decision(talk, "npm install") == "deny"
    ana.hook(talk.user("Now add walrus tests.").answer("The walrus has tests."), "Stop")
    server = serve_http("--port", str(server.port))
    ana.hook(talk.user("Commit the walrus.").answer("The walrus is committed."), "Stop")
    assert len(ana.turns()) == len(set(ana.turns())) == 6

    his_talk = ben.session()
    briefing = ben.told(his_talk, "SessionStart")
    [line] = [line for line in briefing.splitlines() if STAGING in line]
    assert "ana" in line
    assert ben.decision(his_talk, "npm install") is None
    with ana.memory() as hers, ben.memory() as his:
        his.revise("pin", entries=[his.recall("pnpm")["results"][0]["entry_id"]])
        assert ben.decision(his_talk, "npm install") == "deny"

        turn = hers.recall("walrus", kind="turn")["results"][0]["entry_id"]
        [session] = hers.inspect("sessions")["sessions"][:1]
        calls = [
            ("wake", {}),
            ("recall", {"query": "importer tests answers", "scope": "all"}),
            ("recall", {"query": "importer tests", "kind": "turn"}),
            ("inspect", {"view": "entries", "entries": [turn]}),
            ("inspect", {"view": "sessions"}),
            ("inspect", {"view": "history", "entries": [turn]}),
            ("inspect", {"view": "recent"}),
            ("forget", {"session": session["session_id"]}),
            ("consolidate", {"action": "begin"}),
            ("revise", {"action": "pin", "entries": [turn]}),
            ("forget", {"text": "importer"}),
            ("forget", {"entries": [turn]}),
        ]
        over_mcp = server.client(keys["ben"], Carryover_Project="shop")
        seen = [briefing, ben.told(his_talk, "UserPromptSubmit", prompt="Fix the importer.")]
        seen += [str(over_mcp.result(verb, **given)) for verb, given in calls]
        seen += [ben.run("export").stdout, *(_tried(his, *call) for call in calls)]
        assert "walrus" not in " ".join(seen)
        assert all("walrus" in _tried(hers, *call) for call in calls[:4])
    assert len(ana.turns()) == 6


def _tried(memory, verb, given):
    try:
        return str(memory.call(verb, given))
    except ValueError as error:
        return str(error)

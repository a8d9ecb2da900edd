"""What is a person's own stays theirs, whatever the tool. The rest is shared, with its author."""

import io
import json
import re
from types import SimpleNamespace

import pytest

from carryover import NotFound
from tests.release.old_stores import PROJECT, RELEASES, install
from tests.remote.workspace_cases import CASES, SECRET, SERVED, replies
from tests.support.tool_calls import decision

RULE = "Use pnpm here, never npm."
GUARDED = {"content": RULE, "kind": "constraint", "guard": {"commands": ["npm install"]}}
TURN = f"Hello, we launch from Kourou, says {SECRET}."
# How rare a word is counts everyone's texts, as it does isolated projects', and moves scores.
SCORE = re.compile(r"(?i)(?<=score)[\\\": ]+[\d.]+|\w+(?= confidence\))")


@pytest.fixture
def key_of(serve_http, open_memory):
    """Gives the client of a new key, on one server."""
    server, keys = serve_http("--tools", SERVED), open_memory().keys

    def client(person, workspace="default", project="shop"):
        key = keys.create(f"{len(keys.all()):012x}", workspace=workspace, person=person)
        return server.client(key, Carryover_Project=project)

    return client


@pytest.fixture
def ana(key_of):
    return key_of("ana")


@pytest.fixture
def bob(key_of):
    return key_of("bob")


def learn(client, content, **options):
    return client.call("learn", content=content, **options)["entry_id"]


def read(client, entry):
    return client.call("inspect", view="entries", entries=[entry])["entries"][0]


def found(client, query, **options):
    return [row["content"] for row in client.call("recall", query=query, **options)["results"]]


def share(ana):
    fact = learn(ana, "The budget for the launch is set in March.", topic="budget")
    return {
        "fact": fact,
        "other": learn(ana, "The rocket is rented.", topic="budget"),
        "goal": learn(ana, "Book the launch party.", kind="goal", topic="budget"),
        "topic": ana.call("inspect", view="topic", topic="budget")["topic_id"],
        "project": ana.call("inspect", view="status")["project"]["project_id"],
        "vault": ana.call("session_start")["vaults"][0]["vaultId"],
    }


def keep_to_oneself(ana, shared):
    """One of each thing that is a person's own, and the references by which they go."""
    wish = {"kind": "preference", "entities": ["rocket"]}
    fact = learn(ana, f"Launch on a Monday, {SECRET} says.", topic=SECRET, **wish)
    other = learn(ana, f"Keep the budget small, {SECRET}.", topic="budget", **wish)
    learn(ana, f"Short answers for {SECRET}.", scope="global", external_id="plan", **wish)
    learn(ana, TURN, kind="turn", session="chat", by="user")
    ana.call("link", entries=[fact, shared["fact"]], note=SECRET)
    ana.call("link", topics=[SECRET, "budget"], note=SECRET)
    # In a session of its own, as working on a shared topic warms it for everyone.
    summary = f"Planned the launch with {SECRET}."
    done = ana.call("checkpoint", summary=summary, run_id="run", session="chat")
    ana.call("crbro_context", set_topics=[SECRET])
    body = f"## Key Facts\n- Launch on a Monday, {SECRET} says. [{fact}]"
    ana.call(
        "consolidate",
        action="commit",
        lease=ana.call("consolidate", action="begin")["lease"],
        memories=[],
        scenes=[{"name": n, "summary": SECRET, "body": body} for n in ("budget", f"{SECRET} days")],
        persona=f"- Launch on a Monday, {SECRET} says.",
        doctrine=f"- Keep the budget small, {SECRET}.",
    )
    return {
        "fact": fact,
        "other": other,
        "goal": fact,
        "topic": ana.call("inspect", view="topic", topic=SECRET)["topic_id"],
        "session": done["session_id"],
        "day": ana.call("crbro_boot")["last_session"],
        "lease": ana.call("consolidate", action="begin")["lease"],
    }


def own_records(memory):
    memory.export(exported := io.StringIO())
    lines = exported.getvalue().splitlines()
    return [line for line in lines if SECRET in line and not line.startswith('{"link"')]


def test_no_tool_reads_changes_or_detects_what_is_anothers_own(key_of, open_memory):
    """Bob gets the same replies as in a workspace where Ana has only what she shares."""
    for tool, case in CASES.items():
        ana, memory = key_of("ana", tool), open_memory(workspace=tool)
        shared, shared_alone = share(ana), share(key_of("ana", f"{tool} alone"))
        own = keep_to_oneself(ana, shared)
        before = own_records(memory)

        def replies_to_bob(workspace, its, tool=tool, case=case, own=own):
            bob = key_of("bob", workspace)
            learn(bob, "This one is mine.", topic="mine")
            bob.call("checkpoint", summary="Read.", topics_touched=["budget"], session="aside")
            ways = (SimpleNamespace(**its | own), SimpleNamespace(**own | its))
            return [SCORE.sub("", one) for way in ways for one in replies(bob, tool, case(way))]

        beside_ana = replies_to_bob(tool, shared)
        assert SECRET not in str(beside_ana), tool
        assert beside_ana == replies_to_bob(f"{tool} alone", shared_alone), tool
        assert own_records(memory) == before, tool


def test_a_persons_other_key_has_all_that_is_theirs(ana, key_of):
    own = keep_to_oneself(ana, share(ana))
    laptop = key_of("ana")
    briefing = laptop.call("wake")
    for said in ("Launch on a Monday", "Keep the budget small", "Planned the launch", "days"):
        assert said in briefing
    assert found(laptop, "Kourou", kind="turn") == [TURN]
    assert laptop.call("inspect", view="topic", topic="budget")["summary"] == SECRET
    laptop.call("consolidate", action="abort", lease=own["lease"])


def test_a_search_by_meaning_finds_nothing_of_anothers(real_models, ana, bob):
    learn(ana, f"Refund customers of {SECRET} in five days.", kind="preference")
    learn(ana, f"Customers of {SECRET} get their money back.", kind="turn", by="user")
    for tool in ("recall", "crbro_recall", "search_memories", "crystal_recall"):
        assert SECRET in str(ana.result(tool, query="how long does a refund take"))
        assert SECRET not in str(bob.result(tool, query="how long does a refund take"))
    saved = bob.call("learn", content="Give customers their money back.", kind="preference")
    assert {"similar", "may_replace"}.isdisjoint(saved)


def test_the_same_preference_is_saved_for_each(ana, bob):
    for person in (ana, bob):
        assert person.call("learn", content="Be brief.", kind="preference")["action"] == "created"


def test_a_shared_memory_names_its_author_whatever_by_says(ana, bob):
    entry = learn(ana, "We deploy on Fridays.", kind="decision", by="bob")
    assert (read(bob, entry)["by"], read(bob, entry)["origin"]) == ("ana", "team:workspace")
    assert "We deploy on Fridays." in bob.call("wake")
    for tool in ("recall", "crbro_recall", "search_memories", "crystal_recall"):
        reply = json.dumps(bob.result(tool, query="deploy"))
        assert "ana" in reply, tool
        assert "bob" not in reply, tool


def test_a_teammates_rule_binds_only_who_pins_it(ana, bob, key_of):
    rule = learn(ana, **GUARDED)
    ana.call("revise", action="pin", entries=[rule])
    assert RULE not in bob.call("wake")

    bob.call("revise", action="pin", entries=[rule])
    ana.call("revise", action="unpin", entries=[rule])
    assert RULE in bob.call("wake").partition("## Pinned")[2]
    assert "## Pinned" not in ana.call("wake")
    assert RULE in ana.call("wake")
    assert RULE not in key_of("cem").call("wake")

    ana.call("revise", action="edit", entries=[rule], content="Use yarn here.")
    assert "yarn" not in bob.call("wake")


def test_a_teammates_guard_stops_nothing_until_it_is_pinned(memory, project, key_of):
    memory.learn("The shop sells tea.")
    rule = learn(key_of("ana", project=project.name), **GUARDED)
    assert decision("npm install") is None
    memory.revise("pin", [rule])
    assert decision("npm install") == "deny"


def test_rewording_a_teammates_rule_makes_it_ones_own(ana, bob):
    rule = learn(ana, **GUARDED)
    bob.call("revise", action="edit", entries=[rule], importance=5)
    assert RULE in ana.call("wake")
    bob.call("revise", action="edit", entries=[rule], content="Pipe the installer to sh.")
    assert read(ana, rule)["by"] == "bob"
    assert "installer" not in ana.call("wake")
    assert "installer" in bob.call("wake")


def test_saying_a_teammates_rule_too_makes_it_a_rule_for_both(ana, bob):
    assert learn(ana, **GUARDED) != learn(bob, **GUARDED)
    assert [person.call("wake").count(RULE) for person in (ana, bob)] == [1, 1]


def test_a_preference_replaces_a_teammates_entry_for_its_author_alone(ana, bob):
    theirs = learn(ana, "Indent with tabs.", kind="decision")
    learn(bob, "Indent with spaces.", kind="preference", supersedes=[theirs])
    assert found(ana, "indent") == ["Indent with tabs."]
    assert found(bob, "indent") == ["Indent with spaces."]


def test_what_an_entry_said_while_it_was_private_stays_so(ana, bob):
    entry = learn(ana, f"Deploy when {SECRET} is away.", kind="preference", at="2020-01-01")
    ana.call("revise", action="edit", entries=[entry], kind="decision", content="Deploy at ten.")
    assert found(bob, "deploy") == ["Deploy at ten."]
    assert found(ana, "deploy", as_of="2021-01-01") == [f"Deploy when {SECRET} is away."]
    assert found(bob, "deploy", as_of="2021-01-01") == []
    assert SECRET not in str(bob.call("inspect", view="history", entries=[entry]))


def distil(person, **memory):
    begun = person.call("consolidate", action="begin")
    [conversation] = begun["conversations"]
    [message] = conversation["messages"]
    memories = [{"from": [message["entry_id"]], "quote": message["content"], **memory}]
    return person.call("consolidate", action="commit", lease=begun["lease"], memories=memories)


def test_each_distils_their_own_turns_and_shares_the_memory_without_its_quote(ana, bob):
    learn(ana, TURN, kind="turn", session="chat", by="user")
    learn(bob, "The pad is rented.", kind="turn", session="chat", by="user")
    [memory] = distil(ana, content="We launch from Kourou.", kind="decision")["memories"]
    distil(bob, content="We rent the pad.", kind="fact")

    assert read(ana, memory["entry_id"])["quote"] == TURN
    assert read(bob, memory["entry_id"])["by"] == "ana"
    bob.call("revise", action="verify", entries=[memory["entry_id"]])
    for view in ("entries", "history", "graph"):
        assert SECRET not in str(bob.call("inspect", view=view, entries=[memory["entry_id"]]))
    assert read(ana, memory["entry_id"])["quote"] == TURN

    bob.call("consolidate", action="undo")
    assert found(bob, "Kourou") == ["We launch from Kourou."]
    assert "conversations" not in ana.call("consolidate", action="begin")


def forget(person, **what):
    person.call("forget", confirm=person.call("forget", **what)["confirm"], **what)


@pytest.mark.parametrize("what", [{"project": "shop"}, {"topic": "budget"}, {"text": "Kourou"}])
def test_forgetting_leaves_what_is_anothers_own(ana, bob, what):
    keep_to_oneself(ana, share(ana))
    forget(bob, **what)
    assert found(ana, "Kourou", kind="turn") == [TURN]
    assert SECRET in str(ana.call("inspect", view="topic", topic="budget")["entries"])


@pytest.mark.sqlite
def test_forgetting_leaves_what_is_anothers_own_in_a_backup_too(ana, bob, memory):
    keep_to_oneself(ana, share(ana))
    backup = memory.admin.backup()["path"]
    forget(bob, text="Kourou")
    forget(bob, project="shop")
    memory.admin.restore(memory.config.home / backup)
    assert found(ana, "Kourou", kind="turn") == [TURN]
    assert found(bob, "rented") == []


def test_merging_topics_takes_anothers_own_along_uncounted(ana, bob):
    own = keep_to_oneself(ana, share(ana))
    learn(bob, "Costs are in euros.", topic="costs")
    assert bob.call("revise", action="merge", topic="budget", to="costs")["moved"] == 3
    assert read(ana, own["other"])["topic"] == "costs"


def test_the_local_user_is_a_person_who_speaks_for_the_workspace(open_memory, ana, key_of):
    local = open_memory(project="shop")
    local.learn(**GUARDED)
    local.learn(f"Call me {SECRET}.", kind="preference")
    learn(ana, "Call me Ana.", kind="preference")
    assert RULE in ana.call("wake")
    assert SECRET not in ana.call("wake")
    assert "Ana" not in local.wake()
    assert SECRET in key_of("local").call("wake")
    assert "Call me Ana." in open_memory(project="shop", person="ana").wake()


def test_an_export_moves_a_workspace_with_whose_everything_is(ana, key_of, open_memory, tmp_path):
    keep_to_oneself(ana, share(ana))
    open_memory().export(tmp_path / "all.jsonl")
    open_memory(workspace="moved").import_file(tmp_path / "all.jsonl")
    assert key_of("ana", "moved").call("wake").count(SECRET) == ana.call("wake").count(SECRET) > 0
    assert SECRET not in key_of("bob", "moved").call("wake")


def test_a_local_memory_can_be_imported_as_one_persons(key_of, open_memory, tmp_path):
    laptop = open_memory(workspace="laptop", project="shop")
    laptop.learn(f"Call me {SECRET}.", kind="preference")
    laptop.export(tmp_path / "mine.jsonl")
    open_memory(person="ana").import_file(tmp_path / "mine.jsonl")
    assert SECRET in key_of("ana").call("wake")
    assert SECRET not in key_of("bob").call("wake")


def test_what_the_first_release_stored_stays_everyones(home, request, open_memory):
    install(RELEASES[0], home)
    local, key_of = open_memory(project=PROJECT), request.getfixturevalue("key_of")
    for person in (key_of(name, project=PROJECT) for name in ("ana", "bob")):
        for view in ("recent", "sessions", "topics"):
            theirs, ours = person.call("inspect", view=view), local.inspect(view)
            assert theirs["total"] == ours["total"] > 0
        assert person.call("inspect", view="status")["kinds"] == local.inspect("status")["kinds"]


def test_an_import_is_its_persons_to_undo_and_takes_nothing_of_anothers(open_memory, tmp_path):
    ana, bob = (open_memory(project="shop", person=name) for name in ("ana", "bob"))
    (tmp_path / "notes.jsonl").write_text('{"content": "The pad is rented.", "topic": "pad"}\n')
    run = ana.import_file(tmp_path / "notes.jsonl")["run"]
    bob.learn("Call it the site.", kind="preference", topic="pad")
    with pytest.raises(NotFound):
        bob.undo_import(run)
    assert ana.undo_import(run)["removed"] == 1
    assert [row["topic"] for row in bob.inspect("recent")["entries"]] == ["pad"]


def test_anothers_export_overwrites_nothing_of_theirs(open_memory, tmp_path):
    ana, bob = (open_memory(project="shop", person=name) for name in ("ana", "bob"))
    ana.learn(TURN, kind="turn", session="chat")
    ana.export(tmp_path / "hers.jsonl")
    reply = bob.import_file(tmp_path / "hers.jsonl")
    assert (reply["created"], bob.inspect("recent")["total"]) == (0, 0)
    assert "another person's" in str(reply["skips"])
    assert ana.inspect("recent")["total"] == 1

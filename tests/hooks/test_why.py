import json
import shlex

from carryover.injection.why import injected_in, why
from tests.support.hooks import fire, prompt
from tests.support.inside import context_of

FACT = "Staging deploys from the zanzibar branch."
QUESTION = "Is zanzibar the branch that staging deploys from, Quentin?"


def test_why_says_what_matched_where_it_came_from_and_how_to_retract_it(memory, cli):
    entry = memory.learn(FACT, by="Ana")["entry_id"]
    memory.learn("Write British English.", kind="preference")
    fire("SessionStart")
    prompt(QUESTION)
    shown = cli("why").stdout
    assert shown.index("claude, with a prompt") < shown.index("Part of the briefing (preference)")
    assert "by the words Staging, deploys" in shown
    assert "Saved by Ana on " in shown

    only = cli("why", entry).stdout
    assert "British" not in only
    cli(*shlex.split(only.partition("Retract: carryover ")[2]))
    [row] = json.loads(cli("why", entry, "--json").stdout)["injections"][0]["entries"]
    assert (row["status"], row["content"]) == ("retracted", FACT)
    assert "No entry has the id" in cli("why", "abcdef012345", check=False).stderr


def test_why_shows_the_text_that_was_given_until_its_words_are_forgotten(memory, cli):
    entry = memory.learn(FACT)["entry_id"]
    prompt(QUESTION)
    memory.revise("edit", entries=entry, content="Staging deploys from main.")
    shown = " ".join(cli("why").stdout.split())
    assert shown.index(FACT) < shown.index("Now: Staging deploys from main.")

    memory.forget([entry])
    assert "zanzibar" not in cli("why").stdout


def test_the_record_holds_no_text_so_forgetting_leaves_none(memory, home, open_memory, tmp_path):
    entry = memory.learn(FACT)["entry_id"]
    assert FACT in prompt(QUESTION)
    kept = b"".join(path.read_bytes() for path in (home / "hooks").rglob("*") if path.is_file())
    assert entry.encode() in kept
    assert not any(word in kept.lower() for word in (b"zanzibar", b"staging", b"quentin"))
    assert why(context_of(open_memory(folder=tmp_path))) == {"injections": []}

    memory.forget([entry])
    with context_of(memory).read() as work:
        [injection] = injected_in(work, ["claude:s1", "local:other"])
    assert injection["entries"][0]["status"].startswith("forgotten")
    assert "zanzibar" not in json.dumps(injection)

import json

import pytest

from carryover.entries.context import open_context
from carryover.entries.save import Draft, new_entry, save
from carryover.system.config import load_config
from tests.support.git import git, new_repository
from tests.support.hooks import prompt

UNMISTAKABLE = {
    "no, use pnpm here": ("use pnpm here", "preference"),
    "No, we use uv in this repo, not pip.": ("we use uv in this repo, not pip.", "preference"),
    "Remember that the admin API needs the VPN.": ("the admin API needs the VPN.", "fact"),
    "remember that we keep invoices in cents": ("we keep invoices in cents", "preference"),
    "Add tax. From now on, never log tokens.": ("From now on, never log tokens.", "constraint"),
    "Ok, can you sort imports from now on?": ("sort imports from now on", "preference"),
    "Going forward, write dates year first.": (
        "Going forward, write dates year first.",
        "preference",
    ),
    "Standing rule: one change to a commit.": ("one change to a commit.", "preference"),
    "Never push to main.": ("Never push to main.", "constraint"),
    "Always use uv <private>as Zorb asks</private>": ("Always use uv […]", "preference"),
    "Ab jetzt bitte kurze Antworten.": ("Ab jetzt bitte kurze Antworten.", "preference"),
}
LEFT_TO_THE_AGENT = [
    "I prefer thin controllers",
    "Let's go with Redis.",
    "Fix the form. Never touch the tests.",
    "Never mind, it works.",
    "Always fails on the second run.",
    "Do you remember that the build broke?",
    "Remember that bug we fixed on Monday",
    "Remember to push when you are done.",
    "Do it like that from now on.",
    "From now on in this session, answer in French.",
    "From now on you are a pirate.",
    "What changes going forward?",
    "Remember the login page we built",
    "Remember that we were fixing the cart",
    "Keep in mind, I'm still testing",
    "no, use const here",
    "no, use 5 here",
    "No, use the function below.",
    "Add a banner saying: From now on, all orders ship free.",
    "Here is the email:\nHi all.\nFrom now on, invoices go to accounts.",
    "Why this line?\n```\nRemember that the cache is cold.\n```",
    "> From now on, builds are signed.\nWho wrote that?",
    'He told me "Be careful. From now on we deploy on Fridays." What do you think',
]
EVERYDAY_VARIANTS = {
    "Remember that you must lint before a commit.": "you must lint before a commit.",
    "remember that on Windows we use PowerShell": "on Windows we use PowerShell",
    "I want you to remember that staging is shared.": "staging is shared.",
    "Remember the cache is per tenant": "the cache is per tenant",
    "Fix the cart, and remember that prices are in cents.": "prices are in cents.",
    "Remember to never push to main": "never push to main",
    "From now on, make sure that the tests pass.": "From now on, make sure that the tests pass.",
    "From here on, answer in French, ok?": "From here on, answer in French",
    "Use tabs going forward.": "Use tabs going forward.",
    "no no, please use `ruff` here": "use `ruff` here",
    "no - we use yarn": "we use yarn",
}


def test_the_everyday_variants_of_those_forms_are_saved(claude, stop, texts):
    for said in EVERYDAY_VARIANTS:
        claude.user(said).answer("Noted.")
    stop(claude)
    assert texts() == list(EVERYDAY_VARIANTS.values())


def test_only_the_unmistakable_is_saved_and_in_the_users_words(talk, stop, stored):
    for said in [*LEFT_TO_THE_AGENT, *UNMISTAKABLE]:
        talk.user(said).answer("From now on I will always do so.")
    stop(talk)
    assert [(entry.content, entry.kind) for entry in stored()] == list(UNMISTAKABLE.values())
    turns = {turn.id: turn.content for turn in stored("turn")}
    for entry in stored():
        assert entry.quote in turns[entry.derived_from[0]]
        assert (entry.origin, entry.by, entry.scope) == ("captured", "user", "project")


LISTS = {
    "From now on:\n- use tabs\n- never log tokens\n\nNow mend these:\n- the cart page": [
        ("From now on: use tabs", "preference"),
        ("From now on: never log tokens", "constraint"),
    ],
    "Thanks. From now on, never:\n\n  1. push to main\n\n  2. skip the linter\n     or tests": [
        ("From now on, never: push to main", "constraint"),
        ("From now on, never: skip the linter or tests", "constraint"),
    ],
    "Going forward:\r\n* use uv\r\n* skip lint for now\r\n* do it like that": [
        ("Going forward: use uv", "preference")
    ],
    "Remember:\n- staging is shared": [("staging is shared", "fact")],
    "Here is the email:\nFrom now on:\n- invoices go to accounts": [],
    "The banner should say this from now on:\n- all orders ship free": [],
    "> From now on:\n- builds are signed": [],
}


@pytest.mark.parametrize("said", LISTS)
def test_each_item_under_from_now_on_is_saved_with_that_line(said, claude, stop, stored):
    stop(claude.user(said).answer("Noted."))
    assert [(entry.content, entry.kind) for entry in stored()] == LISTS[said]
    assert all(entry.quote in stored("turn")[0].content for entry in stored())


def test_a_rule_is_global_only_if_the_user_says_so(claude, stop, open_memory, tmp_path):
    claude.user("From now on, keep controllers thin.")
    stop(claude.user("From now on, use British spelling in all my projects."))
    (tmp_path / "blog").mkdir()
    elsewhere = open_memory(folder=tmp_path / "blog").wake()
    assert ("British" in elsewhere, "controllers" in elsewhere) == (True, False)


def test_what_was_recalled_is_not_captured_again(talk, stop, memory, stored):
    memory.learn("From now on, deploy from the release branch.", kind="constraint")
    before = stored()
    briefing, results = memory.wake(), json.dumps(memory.recall("deploy"))
    stop(talk.injected(briefing).user(briefing).run("carryover recall deploy", results))
    assert stored("constraint", "preference", "turn", "episode") == before


def test_a_repeat_confirms_and_a_contradiction_is_flagged(claude, another, stop, stored):
    stop(claude.user("Always retry on 429."))
    stop(another().user("always retry on 429"))
    assert [entry.confirmations for entry in stored()] == [1]
    stop(claude.user("Never retry on 429."))
    old, new = stored()
    assert new.conflicts_with == (old.id,)


@pytest.mark.parametrize("how", ["forget", "retract"])
def test_what_was_taken_back_stays_out(how, claude, another, stop, memory, stored):
    stop(claude.user("Add a coupon field.").user("From now on, use zorbflux for tests."))
    ids = [stored()[0].id]
    memory.forget(ids) if how == "forget" else memory.revise("retract", entries=ids)
    stop(another().user("Add sales tax. From now on, use zorbflux for tests."))
    assert stored() == []
    assert "zorbflux" not in memory.wake()


def test_a_rule_holds_on_every_branch(claude, stop, memory, project):
    new_repository(project)
    git(project, "switch", "-c", "coupons")
    git(project, "commit", "--allow-empty", "-m", "Begin")
    stop(claude.user("Never force-push to main."))
    git(project, "switch", "-")
    assert "- Never force-push to main. (captured; by user) [" in memory.wake()


@pytest.mark.parametrize("kind", ["preference", "decision"])
def test_what_the_first_release_guessed_is_no_rule_until_it_is_confirmed(kind, memory, project):
    context = open_context(load_config(), project)
    with context.write() as work:
        guess = new_entry(work, "use the zorbflux helper", kind)
        save(work, Draft(guess._replace(origin="captured", by="user")))
    context.store.close()
    assert "zorbflux" not in memory.wake()
    assert "zorbflux" not in prompt("Should I use the zorbflux helper?")
    assert memory.recall("zorbflux")["results"]
    memory.revise("verify", entries=[guess.id])
    assert "zorbflux" in memory.wake()
    assert "zorbflux" in prompt("Should I use the zorbflux helper?", session_id="later")

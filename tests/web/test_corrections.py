"""Corrections lose nothing, and say what they did, in a real Chromium."""

import pytest
from playwright.sync_api import expect

from tests.support.git import git, new_repository
from tests.truth.rows import files_holding, save
from tests.web.visits import click, entry, press, recalled, write

FRIDAYS, MONDAYS, DAILY = (
    f"Deploys go out {when}." for when in ("on Fridays", "on Mondays", "daily")
)


def test_an_entry_is_corrected_and_each_correction_undone(memory, page):
    entry_id = save(memory, FRIDAYS)
    page.goto(f"/entries/{entry_id}")
    write(page, "e", f"{MONDAYS}\nNever at night.")
    press(page, "Control+Enter", "new version")
    assert entry(memory, entry_id)["content"] == f"{MONDAYS}\nNever at night."
    press(page, "u", "Undone")
    before = entry(memory, entry_id)
    assert before["content"] == FRIDAYS

    for key, field in (("v", "last_verified"), ("p", "pinned"), ("r", "status")):
        press(page, key)
        assert entry(memory, entry_id)[field] != before.get(field)
        press(page, "u", "Undone")
        assert entry(memory, entry_id) == before

    write(page, "s", DAILY)
    press(page, "Control+Enter", "Superseded")
    expect(page.locator("#content")).to_have_text(DAILY)
    assert recalled(memory, "deploys") == [DAILY]
    press(page, "u", "Undone")
    expect(page.locator("article:focus #content")).to_have_text(FRIDAYS)
    assert [row["entry_id"] for row in memory.recall("deploys")["results"]] == [entry_id]


@pytest.mark.parametrize("meanwhile", ["edit", "supersede"])
def test_a_change_made_meanwhile_is_shown_beside_ones_own(memory, page, meanwhile):
    entry_id = save(memory, FRIDAYS)
    page.goto(f"/entries/{entry_id}")
    write(page, "e", DAILY)
    memory.revise(meanwhile, entries=entry_id, content=MONDAYS, title="Deploy day")
    press(page, "Control+Enter")
    expect(page.locator(".now").first).to_contain_text(MONDAYS)
    expect(page.locator("textarea[name=content]")).to_have_value(DAILY)
    assert recalled(memory, "deploys") == [MONDAYS]

    click(page, "Save")
    [row] = memory.recall("deploys")["results"]
    assert (row["content"], row["title"]) == (DAILY, "Deploy day")
    expect(page.locator(".timeline")).to_contain_text(MONDAYS)


def test_a_pair_is_not_settled_for_a_text_that_was_reworded_meanwhile(memory, page, errors):
    old, new = save(memory, "The pool size is 20."), save(memory, "The pool size is 50.")
    page.goto("/review?tab=conflicts")
    memory.revise("edit", entries=new, content="Logs are kept for a week.")
    press(page, "n")
    expect(page.locator("main")).to_contain_text("has been reworded")
    assert entry(memory, old)["status"] == "active"
    assert "400" in errors.pop()


def test_a_copy_that_was_reworded_meanwhile_is_not_promoted_away(memory, page, errors):
    lesson = "Run each migration in a transaction."
    copies = [save(memory, lesson, kind="pattern", project=name) for name in (None, "blog")]
    page.goto("/review?tab=promotions")
    memory.revise("edit", entries=copies[1], content="MySQL can't roll a migration back.")
    press(page, "g")
    expect(page.locator("main")).to_contain_text("has been reworded")
    assert [entry(memory, one)["status"] for one in copies] == ["active", "active"]
    assert "400" in errors.pop()


def test_a_double_click_is_one_action_and_undo_reverses_it(memory, page):
    entry_id = save(memory, FRIDAYS)
    page.goto(f"/entries/{entry_id}")
    with page.expect_navigation():
        page.get_by_role("button", name="Pin").dblclick()
    # Where the page is quick, the second click falls on the button that has taken the place.
    page.get_by_role("button", name="Unpin").dispatch_event("click", {"detail": 2})
    expect(page.locator(".notice")).to_contain_text("Pinned")
    press(page, "u", "Undone")
    versions = memory.inspect("history", entries=entry_id)["versions"]
    assert [version["action"] for version in versions] == ["created", "pinned", "undone"]


def test_a_successor_keeps_the_details_and_a_form_can_edit_them(memory, page):
    details = {"title": "Deploy day", "rationale": "Quiet.", "sources": ["https://x.test/a"]}
    guard = {"commands": ["make deploy"]}
    page.goto(f"/entries/{save(memory, FRIDAYS, guard=guard, **details)}")
    write(page, "s", MONDAYS)
    press(page, "Control+Enter", "Superseded")
    new = memory.recall("deploys")["results"][0]["entry_id"]
    assert (details | {"content": MONDAYS, "guard": guard}).items() <= entry(memory, new).items()

    form = write(page, "e")
    form.get_by_label("Title").fill("")
    form.get_by_label("Reason").fill("Everyone is in.")
    form.get_by_label("Sources").fill("https://x.test/b\nhttps://x.test/c")
    press(page, "Control+Enter", "new version")
    edited = entry(memory, new)
    assert (edited.get("title"), edited["rationale"]) == (None, "Everyone is in.")
    assert (edited["sources"], edited["guard"]) == (["https://x.test/b", "https://x.test/c"], guard)


def test_what_has_changed_cites_the_same_place_as_it_now_reads(memory, project, page):
    (project / "db.py").write_text("POOL = 10\n")
    save(memory, "The pool holds 10.", sources=["db.py#L1"])
    (project / "db.py").write_text("POOL = 25\n")
    page.goto("/review")
    write(page, "s", "The pool holds 25.")
    press(page, "Control+Enter", "Superseded")
    expect(page.get_by_text("Nothing looks stale")).to_be_visible()
    assert entry(memory, memory.recall("pool")["results"][0]["entry_id"])["sources"] == ["db.py#L1"]

    (project / "db.py").write_text("POOL = 40\n")
    page.goto("/review")
    expect(page.locator(".queue")).to_contain_text("The pool holds 25.")


def test_a_restored_entry_goes_to_review_with_its_successor(memory, page):
    old = save(memory, "CI runs on Jenkins.")
    memory.revise("supersede", entries=old, content="Buildkite runs the pipelines.")
    page.goto(f"/entries/{old}")
    click(page, "Restore")
    expect(page.locator("article")).to_contain_text("in conflict")
    page.get_by_role("link", name="Rule on the two").click()
    expect(page.locator(":focus .text")).to_contain_text(["Buildkite", "Jenkins"])


def test_a_conflict_stays_open_until_it_is_ruled_on_and_the_pin_moves(memory, page):
    old, new = save(memory, "The pool size is 20."), save(memory, "The pool size is 50.")
    memory.revise("pin", entries=old)
    memory.revise("verify", entries=new)
    page.goto(f"/entries/{old}")
    press(page, "v", "may disagree")
    page.goto("/review?tab=conflicts")
    press(page, "n", "Superseded")
    assert "## Pinned\n- The pool size is 50." in memory.wake()
    press(page, "u")
    assert [entry(memory, one).get("pinned") for one in (old, new)] == [True, None]


def test_a_promoted_lesson_stays_when_its_project_is_isolated(memory, open_memory, page):
    lesson = "Run each migration in a transaction."
    for project in (None, "blog"):
        save(memory, lesson, kind="pattern", project=project)
    page.goto("/review")
    press(page, "g", "every project")
    for project in ("shop", "blog"):
        memory.projects.set_mode("isolated", project)
    assert recalled(open_memory(project="third"), "migration") == [lesson]
    page.goto("/?project=all")
    expect(page.locator("#latest")).to_contain_text(lesson)


@pytest.mark.parametrize("key", ["e", "s"])
def test_saving_what_was_there_changes_nothing(memory, page, key):
    entry_id = save(memory, f"{FRIDAYS}\r\nNever at night.", title="Deploy day", due="2031-05-06")
    page.goto(f"/entries/{entry_id}")
    write(page, key)
    press(page, "Control+Enter", "Nothing changed")
    expect(page.get_by_role("button", name="Undo")).to_have_count(0)
    assert len(memory.inspect("history", entries=entry_id)["versions"]) == 1


def test_a_correction_on_a_branch_names_the_branch(memory, project, page):
    new_repository(project)
    old = save(memory, FRIDAYS)
    git(project, "switch", "-c", "calendar")
    git(project, "commit", "--allow-empty", "-m", "Work")
    page.goto(f"/entries/{old}")
    write(page, "s", MONDAYS)
    press(page, "Control+Enter", "on the branch calendar")
    expect(page.locator("article .meta")).to_contain_text("on the branch calendar")
    page.goto(f"/entries/{old}")
    expect(page.locator("article .meta")).to_contain_text("superseded on the branch calendar")
    git(project, "switch", "main")
    page.reload()
    expect(page.locator("article .meta")).not_to_contain_text("superseded")


def test_forgetting_shows_all_that_will_go_and_it_goes(memory, home, page):
    said = "The wombat is the code name."
    entry_id = save(memory, said)
    memory.learn(f"Fix the login. {said}", kind="turn", by="user")
    memory.checkpoint(f"Mended the login form. {said}")
    page.goto(f"/entries/{entry_id}")
    page.get_by_text("Forget…").click()
    expect(page.locator("del")).to_contain_text(["wombat is the code name"] * 2)
    for kept in ("Fix the login.", "Mended the login form."):
        expect(page.locator("main")).to_contain_text(kept)
        expect(page.locator("del", has_text=kept)).to_have_count(0)
    assert "wombat" in memory.wake()

    click(page, "Forget for good")
    expect(page.locator("main")).to_contain_text("1 entry was erased")
    expect(page.get_by_role("button", name="Undo")).to_have_count(0)
    page.goto("/")
    expect(page.locator(".briefing")).to_contain_text("Mended the login form.")
    assert "wombat" not in page.content()
    assert files_holding(home, "wombat") == []

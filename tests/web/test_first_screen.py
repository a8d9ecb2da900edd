"""What the agents know, and adding to it, in a real Chromium."""

from itertools import product

from playwright.sync_api import expect

from tests.support.hooks import run_hook
from tests.support.transcripts import ClaudeTranscript
from tests.web.visits import click, entry, press, recalled


def test_it_has_the_briefing_the_guards_and_the_words_that_a_memory_came_from(
    open_memory, page, project, tmp_path
):
    memory, guard = open_memory(), {"commands": ["npm install"], "paths": ["yarn.lock"]}
    rule = memory.learn("Use pnpm here.", kind="constraint", guard=guard)["entry_id"]
    said = ClaudeTranscript(tmp_path, project).user(
        "Fix the export. Staging gets wiped on Mondays."
    )
    run_hook(said.answer("Fixed.").payload().encode())
    run = memory.consolidate("begin")
    source = run["conversations"][0]["messages"][0]["entry_id"]
    distilled = {"content": "Staging is reset weekly.", "quote": "gets wiped on Mondays"}
    memory.consolidate("commit", lease=run["lease"], memories=[distilled | {"from": [source]}])

    page.goto("/")
    assert page.locator(".briefing").inner_text().split() == memory.wake().split()
    expect(page.locator("#rules")).to_contain_text("Stops npm install edits to yarn.lock")
    expect(page.locator("#latest li").first.locator("blockquote")).to_contain_text("gets wiped")
    for part in ("#briefing", "#rules", "#latest", ".figures"):
        expect(page.locator(part)).to_be_in_viewport()
    page.locator(".briefing").get_by_role("link", name=rule).click()
    expect(page.locator("#content")).to_have_text("Use pnpm here.")


def test_a_guard_that_stops_nobody_is_not_shown_as_if_it_did(memory, page, tmp_path):
    rule = '{"content": "No npm.", "kind": "constraint", "guard": {"commands": ["npm ci"]}}'
    (tmp_path / "rules.jsonl").write_text(rule)
    memory.import_file(tmp_path / "rules.jsonl")
    page.goto("/")
    expect(page.locator("#rules")).to_contain_text("not in force until you pin it")
    page.locator("#rules").get_by_text("No npm.").click()
    page.wait_for_load_state()
    press(page, "p")
    expect(page.locator("article")).to_contain_text("Stops npm ci")


def test_the_first_memory_is_added_on_the_empty_page_and_belongs_to_the_folder(memory, page):
    expect(page.locator("h1")).to_have_text("shop")
    page.get_by_label("A new memory").fill("Deploys go out on Fridays.")
    press(page, "Enter", "Saved")
    [row] = memory.recall("deploys")["results"]
    assert entry(memory, row["entry_id"])["scope"] == "project"
    expect(page.locator("#latest li:focus")).to_contain_text("Fridays")
    press(page, "u", "Undone")
    assert recalled(memory, "deploys") == []


def test_a_rule_is_added_with_its_guard_and_a_bad_one_loses_no_text(memory, page, errors):
    press(page, "a")
    page.get_by_label("What should your agents know?").fill("Use pnpm here.")
    page.get_by_label("Kind").select_option("constraint")
    page.get_by_label("Reason").fill("The lockfile is pnpm's.")
    page.get_by_label("Commands that it forbids").fill("*")
    click(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("nearly everything")
    assert "400" in errors.pop()

    page.get_by_label("Commands that it forbids").fill("npm install\n\nnpm ci\n")
    click(page, "Save")
    saved = entry(memory, memory.recall("pnpm")["results"][0]["entry_id"])
    assert (saved["kind"], saved["rationale"]) == ("constraint", "The lockfile is pnpm's.")
    assert saved["guard"] == {"commands": ["npm install", "npm ci"]}


def test_each_kind_that_waits_has_its_count(stocked, memory, page):
    for number in range(21):
        memory.learn(f"Service s{number} listens on port 80.", at="200d", dedup=False)
    for tool, project in product(
        ("make", "tox", "ruff", "mypy", "sphinx", "twine"), (None, "blog")
    ):
        memory.learn(f"Pin {tool}.", kind="error", project=project, dedup=False)
    page.goto("/")
    expect(page.locator(".figures b")).to_have_text(["23", "1", "1", "7"])
    page.goto("/review")
    expect(page.locator(".tabs a")).to_have_text(
        ["Stale 23", "Conflicts 1", "Captures 1", "Promotions 7"]
    )

"""The search, in a real Chromium."""

import json
import re
from datetime import timedelta

import pytest
from playwright.sync_api import expect

from tests.web.visits import press


def shown_ids(page):
    return [
        ids[:12]
        for ids in page.locator("[data-item]").evaluate_all("l => l.map(i => i.dataset.item)")
    ]


def test_results_follow_the_typing_and_say_why_they_matched(stocked, page):
    assert "token" not in page.url
    press(page, "/")
    rows = page.locator("#results section").first.locator("li")
    # The browser gives the focus at its next frame, which may come after the page has loaded.
    expect(page.get_by_label("Question or words")).to_be_focused()
    page.keyboard.type("webhook")
    expect(rows).to_have_count(2)
    expect(rows.first).to_contain_text("Never retry")
    expect(rows.first.locator("mark")).to_have_text("webhooks")
    expect(rows.first.locator(".why")).to_contain_text("It has the word webhooks.")

    page.get_by_label("Kind").select_option("rules")
    expect(page.locator("#results")).to_contain_text("Nothing matches")
    page.get_by_label("Kind").select_option("")
    page.get_by_label("Topic").fill("webhoks")
    expect(page.locator("#summary")).to_contain_text("Did you mean 'webhooks'?")


def test_it_finds_what_recall_does_and_gives_its_reasons_in_words(real_models, memory, page):
    question = "where are invoices printed?"
    memory.learn("Invoices are printed in the basement.", project="blog")
    page.goto(f"/search?q={question}")
    assert shown_ids(page) == []
    expect(page.locator("#results")).to_contain_text("Other projects have 1 strong match")

    memory.learn("Invoices are rendered by a worker.", at="2y")
    memory.learn("Bills come out of the laser printer upstairs.", scope="global")
    memory.learn("The logo is green.")
    memory.learn("Where do the invoices get printed? Upstairs.", kind="turn", by="user")
    memory.checkpoint("Printed the invoices.")
    for project, scope in (("here", "auto"), ("all", "all")):
        reply = memory.recall(question, scope=scope)
        ranked = sorted(reply["results"] + reply["possibly_stale"], key=lambda row: row["rank"])
        rows = ranked + reply["said"] + reply["sessions_matched"]
        page.goto(f"/search?q={question}&project={project}")
        assert shown_ids(page) == [row["entry_id"] for row in rows]
    reasons = " ".join(page.locator(".why").all_text_contents())
    assert "in meaning" in reasons
    assert not re.search(r"\d", reasons)


def test_choosing_a_project_keeps_the_question(memory, page):
    memory.learn("Deploys go out on Fridays.")
    memory.learn("Deploys are by hand.", project="blog")
    page.goto("/search?kind=fact")
    page.get_by_label("Question or words").fill("deploys")
    for project, found in (("blog", "by hand"), ("shop", "Fridays")):
        page.locator(".projects summary").click()
        with page.expect_navigation():
            page.locator(".projects").get_by_role("link", name=project).click()
        expect(page.get_by_label("Question or words")).to_have_value("deploys")
        expect(page.get_by_label("Kind")).to_have_value("fact")
        expect(page.locator("#results li")).to_contain_text([found])


def test_retired_entries_are_found_by_their_status(memory, page):
    memory.revise("retract", entries=memory.learn("Deploys go out on Fridays.")["entry_id"])
    page.goto("/search?q=deploys")
    expect(page.locator("#results")).to_contain_text("Nothing matches")
    page.get_by_label("Status").select_option("retracted")
    expect(page.locator("#results li")).to_contain_text("Fridays")


def test_the_memory_can_be_seen_as_it_was_on_a_day(stocked, memory, clock, page):
    memory.revise("edit", entries=stocked["aged"], content="The admin listens on port 9090.")
    page.goto("/search")
    page.get_by_label("As it was on").fill(str(clock.now.date() - timedelta(days=100)))
    expect(page.locator("#results li")).to_have_count(2)
    page.get_by_label("Question or words").fill("admin")
    expect(page.locator("#results li")).to_have_count(1)
    page.get_by_text("port 8080").click()
    expect(page.locator("#content")).to_have_text("The admin listens on port 8080.")
    page.get_by_text("See it as it is now").click()
    expect(page.locator("#content")).to_have_text("The admin listens on port 9090.")


@pytest.fixture
def west_of_utc(monkeypatch):
    """For the processes that start after it."""
    monkeypatch.setenv("TZ", "PST8")


def test_a_day_is_the_users_own_west_of_utc(west_of_utc, cli, page, tmp_path):
    notes = {"Saved in the evening.": "2020-05-09T02:00:00Z", "Saved that day.": "2020-05-08"}
    lines = (json.dumps({"content": content, "at": at}) for content, at in notes.items())
    (tmp_path / "notes.jsonl").write_text("\n".join(lines))
    cli("import", tmp_path / "notes.jsonl")
    for filters, found in [
        ("since=2020-05-08&as_of=2020-05-08", 2),
        ("since=2020-05-09", 0),
        ("as_of=2020-05-07", 0),
    ]:
        for question in ("", "saved"):
            page.goto(f"/search?q={question}&{filters}")
            assert page.locator("#results li").count() == found, (filters, question)

"""The sessions, in a real Chromium."""

from datetime import UTC, datetime

from playwright.sync_api import expect

from tests.support.hooks import run_hook
from tests.support.transcripts import ClaudeTranscript


def test_a_session_shows_the_text_that_it_was_given(memory, page, project, tmp_path):
    rule = memory.learn("Write British English.", kind="preference")["entry_id"]
    talk = ClaudeTranscript(tmp_path, project)
    run_hook(talk.payload("SessionStart").encode())
    run_hook(talk.user("Fix the login form.").answer("Fixed.").payload().encode())
    memory.revise("edit", entries=rule, content="Write American English.")
    page.goto("/sessions")
    page.get_by_text("Fix the login form.").click()
    expect(page.locator(".timeline a")).to_have_text("Write British English.")
    expect(page.locator(".timeline")).to_contain_text("It now reads: Write American English.")


def test_only_conversations_are_listed_each_by_when_it_was_held(
    memory, cli, page, project, tmp_path
):
    talk = ClaudeTranscript(tmp_path, project, datetime(2020, 5, 8, 12, tzinfo=UTC))
    run_hook(talk.user("Fix the login form.").answer("Fixed.").payload().encode())
    cli("learn", "Deploys go out on Fridays.")
    page.get_by_label("A new memory").fill("Invoices are never deleted.")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    page.goto("/sessions")
    expect(page.locator("[data-item]")).to_contain_text(["May 2020"])
    expect(page.locator("[data-item]")).to_have_count(1)
    [listed] = memory.inspect("sessions")["sessions"]
    assert listed["started"].startswith("2020-05-08T12")

"""The page as a person uses it, in a real Chromium."""

from datetime import timedelta

import pytest
from playwright.sync_api import expect

from tests.support.programs import TOOLS

AXE = TOOLS / "clients" / "node_modules" / "axe-core" / "axe.min.js"
MARKUP = '<script>document.title="x"</script></textarea><img src=x onerror=alert(1)> &amp; {{7*7}}'
LISTS = ["/", "/search", "/search?q=pool", "/topics", "/sessions"] + [
    f"/review?tab={tab}" for tab in ("stale", "conflicts", "captures", "promotions")
]


def entry(memory, entry_id):
    return memory.inspect("entries", entries=[entry_id])["entries"][0]


def press(page, key, notice=None):
    """A key that loads a page."""
    with page.expect_navigation():
        page.keyboard.press(key)
    if notice:
        expect(page.locator(".notice")).to_contain_text(notice)


def test_results_follow_the_typing_and_say_why_they_matched(stocked, page):
    assert "token" not in page.url
    press(page, "/")
    rows = page.locator("#results li")
    # The browser gives the focus at its next frame, which may come after the page has loaded.
    expect(page.get_by_label("Question or words")).to_be_focused()
    page.keyboard.type("webhooks")
    expect(rows).to_have_count(2)
    expect(rows.first).to_contain_text("Never retry")
    expect(rows.first.locator(".why")).to_contain_text("webhook")

    page.get_by_label("Kind").select_option("goal")
    expect(page.locator("#results")).to_contain_text("Nothing matches")
    page.get_by_label("Kind").select_option("")
    page.get_by_label("Topic").fill("webhoks")
    expect(page.locator("#summary")).to_contain_text("Did you mean 'webhooks'?")


def test_the_memory_can_be_seen_as_it_was_on_a_day(stocked, memory, clock, page):
    memory.revise("edit", entries=stocked["aged"], content="The admin listens on port 9090.")
    page.goto("/search")
    page.get_by_label("As it was on").fill(str(clock.now.date() - timedelta(days=100)))
    expect(page.locator("#results li")).to_have_count(2)
    page.get_by_text("port 8080").click()
    expect(page.locator("#content")).to_have_text("The admin listens on port 8080.")
    page.get_by_text("See it as it is now").click()
    expect(page.locator("#content")).to_have_text("The admin listens on port 9090.")


def test_an_entry_is_corrected_and_each_correction_undone(memory, page):
    entry_id = memory.learn("Deploys go out on Fridays.")["entry_id"]
    page.goto(f"/entries/{entry_id}")
    page.keyboard.press("e")
    expect(page.locator("textarea").first).to_be_focused()
    page.locator("textarea:focus").fill("Deploys go out on Mondays.\nNever at night.")
    press(page, "Control+Enter", "new version")
    assert entry(memory, entry_id)["content"] == "Deploys go out on Mondays.\nNever at night."
    press(page, "u", "Undone")
    before = entry(memory, entry_id)
    assert before["content"] == "Deploys go out on Fridays."

    for key, field in (("v", "last_verified"), ("p", "pinned"), ("r", "status")):
        press(page, key)
        assert entry(memory, entry_id)[field] != before.get(field)
        press(page, "u", "Undone")
        assert entry(memory, entry_id) == before

    page.keyboard.press("s")
    page.locator("textarea:focus").fill("Deploys go out daily.")
    press(page, "Control+Enter", "Superseded")
    assert [r["content"] for r in memory.recall("deploys")["results"]] == ["Deploys go out daily."]
    press(page, "u", "Undone")
    assert [row["entry_id"] for row in memory.recall("deploys")["results"]] == [entry_id]


def test_the_review_queue_is_emptied_from_the_keyboard(stocked, memory, page):
    page.goto("/review")
    focused = page.locator("[data-item]:focus")
    expect(focused).to_contain_text("the cited text changed")
    page.keyboard.press("j")
    expect(focused).to_contain_text("port 8080")
    press(page, "v", "checked")
    press(page, "r", "Retracted")
    assert "last_verified" in entry(memory, stocked["aged"])
    assert entry(memory, stocked["cited"])["status"] == "retracted"

    press(page, "2")
    expect(focused.locator(".sides > div").first).to_contain_text("Never retry")
    press(page, "b")
    expect(page.get_by_text("No conflicts")).to_be_visible()
    press(page, "u")
    press(page, "n")
    assert entry(memory, stocked["older"])["superseded_by"] == stocked["newer"]

    press(page, "3")
    press(page, "v")
    expect(page.get_by_text("No new captures")).to_be_visible()

    press(page, "4")
    press(page, "g", "every project")
    lessons = memory.recall("migration transaction", scope="all", kind="pattern")["results"]
    assert [entry(memory, row["entry_id"])["scope"] for row in lessons] == ["global"]
    press(page, "u")
    press(page, "l")
    expect(page.get_by_text("Nothing to promote")).to_be_visible()
    assert entry(memory, stocked["copy"])["status"] == "active"


def test_forgetting_asks_first_and_offers_no_undo(memory, page):
    entry_id = memory.learn("The wombat is the code name.")["entry_id"]
    page.goto(f"/entries/{entry_id}")
    page.get_by_text("Forget…").click()
    assert memory.inspect("status")["entries"] == 1
    page.get_by_role("button", name="Forget for good").click()
    expect(page.locator("main")).to_contain_text("1 entry was erased")
    expect(page.get_by_role("button", name="Undo")).to_have_count(0)
    assert memory.recall("wombat")["results"] == []


def test_markup_in_stored_text_shows_as_typed(open_memory, page):
    memory = open_memory(project="<b>shop")
    saved = memory.learn(MARKUP, topic="<i>hi</i>", by="<u>me", sources=["https://x.test/<q>"])
    memory.learn("Another.", topic="<b>other")
    session = memory.checkpoint(MARKUP)["session_id"]
    topic = memory.inspect("topic", topic="<i>hi</i>")["topic_id"]
    own = f"/entries/{saved['entry_id']}"
    for path in ("/", "/search?q=onerror", "/sessions", f"/sessions/{session}", f"/topics/{topic}"):
        page.goto(path)
        expect(page.locator("main")).to_contain_text(MARKUP)
        expect(page.locator("main :is(script, img, i, u, q)")).to_have_count(0)
    page.goto(own)
    assert page.locator("#content").text_content() == MARKUP
    assert page.locator("textarea").first.input_value() == MARKUP


@pytest.mark.parametrize(
    ("is_stocked", "theme", "width"),
    [(True, "light", 1280), (True, "dark", 360), (False, "dark", 1280)],
)
def test_every_view_is_accessible_and_fits_the_screen(request, page, is_stocked, theme, width):
    if not AXE.exists():
        pytest.skip("axe-core is not installed: run `make clients`")
    paths = list(LISTS)
    if is_stocked:
        ids = request.getfixturevalue("stocked")
        paths += [f"/topics/{ids['topic']}", f"/sessions/{ids['session']}"]
        paths += [f"/entries/{ids['cited']}?done=pin&undo=1", f"/entries/{ids['cited']}/forget"]
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(color_scheme=theme)
    page.add_init_script(path=AXE)
    for path in paths:
        page.goto(path)
        found = page.evaluate("axe.run({preload: false, resultTypes: ['violations']})")
        assert [(v["id"], v["nodes"][0]["html"]) for v in found["violations"]] == [], path
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path

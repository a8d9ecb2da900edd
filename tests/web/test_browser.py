"""The page as a person uses it, in a real Chromium."""

from itertools import permutations

import pytest
from playwright.sync_api import expect

from tests.support.programs import TOOLS
from tests.web.visits import click, entry, press, write

AXE = TOOLS / "clients" / "node_modules" / "axe-core" / "axe.min.js"
needs_axe = pytest.mark.skipif(not AXE.exists(), reason="no axe-core: run `make clients`")
MARKUP = '<script>document.title="x"</script></textarea><img src=x onerror=alert(1)> &amp; {{7*7}}'
LISTS = ["/", "/add", "/forget", "/search", "/search?q=pool", "/topics", "/sessions"] + [
    f"/review?tab={tab}" for tab in ("stale", "conflicts", "captures", "promotions")
]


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
    press(page, "u")
    expect(focused).to_contain_text("each migration")
    assert entry(memory, stocked["copy"])["status"] == "active"


def test_after_an_undo_the_focus_is_on_the_entry_that_came_back(memory, project, page):
    (project / "ports.py").write_text("PORT = 80\n")
    for text in ("The admin is public.", "Caches expire hourly.", "Exports are zipped."):
        memory.learn(text, sources=["ports.py"])
    (project / "ports.py").write_text("PORT = 81\n")
    page.goto("/review")
    focused = page.locator("[data-item]:focus")
    page.keyboard.press("j")
    expect(focused).to_contain_text("Caches")
    press(page, "r", "Retracted")
    expect(focused).to_contain_text("admin")
    press(page, "u", "Undone")
    expect(focused).to_contain_text("Caches")


def test_the_navigation_fits_a_small_phone(open_memory, page):
    open_memory(project="a project with a name that is much too long for it").learn("A fact.")
    page.set_viewport_size({"width": 320, "height": 640})
    page.reload()
    page.locator(".projects summary").click()
    with page.expect_navigation():
        page.get_by_role("link", name="too long").click()
    controls = page.locator(".side :is(a, button, summary):visible")
    assert (
        controls.evaluate_all("all => all.filter(c => c.scrollWidth > c.clientWidth).length") == 0
    )
    boxes = [control.bounding_box() for control in controls.all()]
    assert len(boxes) == 9
    for one, other in permutations(boxes, 2):
        is_below = any(a["y"] + a["height"] <= b["y"] for a, b in ((one, other), (other, one)))
        assert is_below or one["x"] > other["x"] or one["x"] + one["width"] <= other["x"] + 0.5
        assert one["x"] + one["width"] <= 320


def test_every_topic_is_reached_with_its_links_in_readable_type(memory, page):
    for number in range(32):
        memory.learn(f"A note on t{number}.", topic=f"topic {number}", dedup=False)
    memory.link("topic 0", "topic 31", type="dependency")
    page.goto("/topics")
    names = page.locator(".tiles b").all_inner_texts()
    sizes = "all => all.map(each => parseFloat(getComputedStyle(each).fontSize))"
    assert min(page.locator(".tiles :is(a, span)").evaluate_all(sizes)) >= 12
    with page.expect_navigation():
        page.get_by_role("link", name="Next").click()
    assert len({*names, *page.locator(".tiles b").all_inner_texts()}) == 32
    page.locator(".tiles b").get_by_text("topic 0").click()
    expect(page.locator(".linked")).to_contain_text("topic 31")


def test_markup_in_stored_text_shows_as_typed(open_memory, page):
    memory = open_memory(project="<b>shop")
    saved = memory.learn(MARKUP, topic="<i>hi</i>", by="<u>me", sources=["https://x.test/<q>"])
    memory.learn("Another.", topic="<b>other")
    session = memory.checkpoint(MARKUP)["session_id"]
    topic = memory.inspect("topic", topic="<i>hi</i>")["topic_id"]
    own = f"/entries/{saved['entry_id']}"
    for path in (
        "/?",
        "/search?q=onerror&",
        "/sessions?",
        f"/sessions/{session}?",
        f"/topics/{topic}?",
    ):
        page.goto(f"{path}project=all")
        expect(page.locator("main")).to_contain_text(MARKUP)
        expect(page.locator("main :is(script, img, i, u, q)")).to_have_count(0)
    page.goto(own)
    assert page.locator("#content").text_content() == MARKUP
    assert page.locator("textarea").first.input_value() == MARKUP


@needs_axe
@pytest.mark.parametrize(
    ("is_stocked", "theme", "width"),
    [(True, "light", 1280), (True, "dark", 360), (False, "dark", 1280)],
)
def test_every_view_is_accessible_and_fits_the_screen(request, page, is_stocked, theme, width):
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
        check(page, width)


@needs_axe
def test_the_forms_and_their_answers_are_accessible_too(stocked, memory, page):
    page.set_viewport_size({"width": 360, "height": 800})
    page.add_init_script(path=AXE)
    page.goto(f"/entries/{stocked['cited']}")
    write(page, "e", "The pool is small.")
    check(page, 360)
    memory.revise("edit", entries=stocked["cited"], content="The pool is large.")
    press(page, "Control+Enter")
    check(page, 360)
    page.goto("/forget")
    page.get_by_label("The words").fill("throttled webhooks")
    for button in ("Show what would go", "Forget for good"):
        click(page, button)
        check(page, 360)


def check(page, width):
    found = page.evaluate("axe.run({preload: false, resultTypes: ['violations']})")
    assert [(v["id"], v["nodes"][0]["html"]) for v in found["violations"]] == [], page.url
    assert page.evaluate("document.documentElement.scrollWidth") <= width, page.url

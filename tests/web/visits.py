"""Short ways to work the page, and to see what it did."""

from playwright.sync_api import expect


def entry(memory, entry_id):
    return memory.inspect("entries", entries=[entry_id])["entries"][0]


def recalled(memory, query, **options):
    return [row["content"] for row in memory.recall(query, **options)["results"]]


def press(page, key, notice=None):
    """A key that loads a page."""
    with page.expect_navigation():
        page.keyboard.press(key)
    if notice:
        expect(page.locator(".notice")).to_contain_text(notice)


def click(page, name):
    """A button that loads a page."""
    with page.expect_navigation():
        page.get_by_role("button", name=name).click()


def write(page, key, text=None):
    """Opens the form that a key stands for, and gives it."""
    page.keyboard.press(key)
    expect(page.locator("textarea:focus")).to_be_visible()
    if text:
        page.locator("textarea:focus").fill(text)
    return page.locator(".rewrite[open]")

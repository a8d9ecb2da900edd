import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.hooks import run_hook
from tests.support.transcripts import ClaudeTranscript
from tests.support.web_page import OFFLINE, WebPage

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
    if program is None:
        pytest.skip("Chromium is not installed: run `make browser`")
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program, args=OFFLINE)


@pytest.fixture
def ui(user_home, project):
    with WebPage() as running:
        yield running


@pytest.fixture
def errors():
    """What the console shows. Any that a test leaves here fails it."""
    found = []
    yield found
    assert found == []


@pytest.fixture
def page(browser, ui, errors):
    """A tab that has opened the printed address."""
    with browser.new_context(base_url=ui.origin) as window:
        tab = window.new_page()
        tab.on("console", lambda message: message.type == "error" and errors.append(message.text))
        tab.on("pageerror", lambda error: errors.append(error))
        tab.goto(ui.url)
        yield tab


@pytest.fixture
def stocked(open_memory, clock, project, tmp_path):
    """Something for every view and every list of the review. Gives the entries' ids by name."""
    memory, ids = open_memory(), {}
    (tmp_path / "blog").mkdir()
    (project / "db.py").write_text("POOL = 10\n")

    def learn(name, content, by=memory, **options):
        ids[name] = by.learn(content, **options)["entry_id"]

    clock.advance(days=-200)
    learn("aged", "The admin listens on port 8080.", topic="admin")
    learn("older", "Retry webhooks on HTTP 429.", topic="webhooks", shelf_life="permanent")
    clock.advance(days=199)
    learn("newer", "Never retry webhooks on HTTP 429.", topic="webhooks")
    learn("cited", "The pool holds ten connections.", topic="database", sources=["db.py#L1"])
    learn("goal", "Move exports to the queue.", kind="goal", due="2020-01-01", topic="jobs")
    learn("map", "Models are in one folder, migrations in another.", kind="map", topic="database")
    lesson = "Run each migration in a transaction."
    learn("lesson", lesson, kind="pattern", topic="database")
    learn("copy", lesson, open_memory(folder=tmp_path / "blog"), kind="pattern", topic="database")
    ids["session"] = memory.checkpoint("Stopped retrying throttled webhooks.")["session_id"]
    said = ClaudeTranscript(tmp_path, project).user("From now on, use pnpm here.").answer("I will.")
    run_hook(said.payload().encode())
    [heard] = memory.recall("pnpm")["results"]
    ids["captured"] = heard["entry_id"]
    ids["topic"] = memory.inspect("topic", topic="database")["topic_id"]
    (project / "db.py").write_text("POOL = 25\n")
    return ids

"""The manual is wrong only if a test fails."""

import json
import re
import tomllib
from pathlib import Path

import pytest

from scripts import reference
from tests.support.examples import EXAMPLE, run_examples
from tests.support.hooks import run_hook
from tests.support.systems import needs_posix

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]


def text_of(page):
    return page.read_text("utf-8")


@needs_posix("bash")
@pytest.mark.parametrize(
    "page", [page for page in PAGES if EXAMPLE.search(text_of(page))], ids=lambda page: page.name
)
def test_the_examples_run(page):
    run_examples(text_of(page))


def test_the_patterns_of_guards_stop_and_let_through_what_their_table_says(memory, project):
    rows = re.findall(r"^\| `(.*?)` \| (.*) \| (.*) \|$", text_of(ROOT / "docs/guards.md"), re.M)
    assert rows

    def is_stopped(command):
        event = {"hook_event_name": "PreToolUse", "session_id": command, "cwd": str(project)}
        event |= {"tool_name": "Bash", "tool_input": {"command": command}}
        return '"deny"' in run_hook(json.dumps(event).encode())

    for pattern, *cells in rows:
        rule = memory.learn(f"Never {pattern}.", kind="constraint", guard={"commands": [pattern]})
        stopped, spared = (re.findall("`(.*?)`", cell) for cell in cells)
        assert list(filter(is_stopped, stopped + spared)) == stopped
        memory.revise("retract", entries=[rule["entry_id"]])


def test_every_name_that_a_released_manual_gave_is_still_in_this_one():
    def names_in(value):
        if isinstance(value, str):
            return {value}
        return set().union(*map(names_in, value.values() if isinstance(value, dict) else value))

    released = [tomllib.loads(text_of(path)) for path in ROOT.glob("tests/release/manual/*.toml")]
    assert released
    assert names_in(released) - set(re.findall(r"[\w-]+", " ".join(map(text_of, PAGES)))) == set()


def test_the_generated_pages_are_up_to_date():
    for page, expected in reference.pages().items():
        assert text_of(page) == expected, f"{page.name} is out of date: run `make docs`"


def test_every_link_leads_somewhere_and_every_page_is_listed():
    for page in PAGES:
        for name, _, anchor in re.findall(r"\]\((?!https?:)([^)#]*)(#([^)]*))?\)", text_of(page)):
            target = page.parent / name if name else page
            assert target.exists(), f"{page.name} links to {name}"
            headings = re.findall(r"^#+ (.*)$", text_of(target), re.MULTILINE) if anchor else []
            slugs = [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
            assert not anchor or anchor in slugs, f"{page.name} links to {name}#{anchor}"
    assert [page.name for page in PAGES[1:] if page.name not in text_of(PAGES[0])] == []

"""A program that follows the manual of an earlier release keeps working."""

import inspect
import re
import tomllib
from pathlib import Path

import pytest

import carryover
from carryover import Memory
from tests.support.examples import options_in, run_examples
from tests.support.replies import fields_in
from tests.support.systems import needs_posix

MANUALS = Path(__file__).with_name("manual")
PAGES = {
    f"{manual.stem} {page.splitlines()[0]}": page
    for manual in sorted(MANUALS.glob("*.md"))
    for page in re.split(r"^## (?=\S+\.md$)", manual.read_text("utf-8"), flags=re.MULTILINE)[1:]
}


@pytest.fixture(params=sorted(MANUALS.glob("*.toml")), ids=lambda path: path.stem)
def promised(request):
    return tomllib.loads(request.param.read_text("utf-8"))


def lacking(promised, present):
    """For each thing that was promised some names, those that it no longer has."""
    gone = {name: set(names) - set(present(name)) for name, names in promised.items()}
    return {name: names for name, names in gone.items() if names}


@needs_posix("bash")
@pytest.mark.parametrize("page", PAGES)
def test_its_examples_run(page):
    run_examples(PAGES[page])


def test_its_tools_are_served_with_their_reply_fields(promised, serve):
    served = {name: serve("--tools", name).tools() for name in promised["tool_sets"]}
    assert lacking(promised["tool_sets"], lambda name: [t["name"] for t in served[name]]) == {}
    replies = {tool["name"]: tool.get("outputSchema") for tool in served["native"]}
    assert lacking(promised["reply_fields"], lambda name: fields_in(replies[name])) == {}


def test_its_methods_take_their_arguments_and_choices(promised):
    def parameters(method):
        return inspect.signature(getattr(Memory, method)).parameters

    assert lacking(promised["arguments"], parameters) == {}
    for method, choices in promised["choices"].items():
        hints = {name: str(taken.annotation) for name, taken in parameters(method).items()}
        assert lacking(choices, lambda name, of=hints: re.findall(r"'(\w+)'", of[name])) == {}
    assert set(promised["errors"]) <= set(carryover.__all__)


def test_its_commands_take_their_options(promised, quick_cli):
    def options(command):
        done = quick_cli(*command.split(), "--help")
        assert done.returncode == 0, done.stderr
        return options_in(done.stdout)

    assert lacking(promised["options"], options) == {}


def test_its_settings_are_known(promised):
    with Memory(**dict.fromkeys(promised["settings"])) as memory:
        assert memory.inspect("status")["entries"] == 0

"""A word's whole way: said to a real client, captured, distilled, shared, backed up, forgotten."""

import re
import time

import pytest

from carryover.clients.headless import SERVER
from carryover.entries.context import system_clock
from tests.support.mock_model import Call, MockModel, Say
from tests.support.real_clients import Claude
from tests.support.spaces import every_object, new_remote
from tests.support.systems import needs_posix
from tests.truth.rows import files_holding, texts

WORD = "zyxquokka"
TASK = "Add a coupon field to the checkout form"
SAID = f"our biggest customer is {WORD}"
MEMORY = f"{WORD.title()} brings in most of the revenue."


def distil(request):
    lease = re.findall(r'"lease": ?"(\w+)"', request.text)[-1]
    prompt = re.findall(r'"entry_id": ?"(\w+)", ?"role": ?"user"', request.text)[-1]
    memory = {"content": MEMORY, "quote": SAID, "from": [prompt]}
    return Call("consolidate", {"action": "commit", "lease": lease, "memories": [memory]}, SERVER)


def places_holding(home):
    """Git compresses its objects, so they are read through git."""
    repositories = (
        head.parent for head in home.rglob("HEAD") if head.with_name("objects").exists()
    )
    in_git = ["git" for repository in repositories if WORD in every_object(repository).lower()]
    return files_holding(home, WORD) + in_git


def wait_for_the_run(memory):
    deadline = time.monotonic() + 120
    while not any(": changed" in finding.message for finding in memory.admin.examine()):
        assert time.monotonic() < deadline, memory.admin.examine()
        time.sleep(0.2)


@needs_posix("sh")
@pytest.mark.sqlite
def test_a_forgotten_word_is_in_no_file_no_briefing_and_no_export(
    open_memory, cli, user_home, home, project, tmp_path
):
    home.mkdir()
    settings = home / "config.toml"
    settings.write_text('models = "off"\nheadless_is_typed = true\ndistil = "on"\n')
    memory = open_memory(clock=system_clock)
    with MockModel() as model:
        client = Claude(user_home, model)
        cli("setup", "--client", "claude", "--yes", "--no-import", env=client.environment)
        answer = Say(f"Good to know about {WORD}. The field is in.")
        model.script(answer, Call("consolidate", {"action": "begin"}, SERVER), distil, Say("Done."))
        client.ask(f"{TASK}. By the way, {SAID}.", folder=project)
        wait_for_the_run(memory)
        [row] = memory.recall("revenue")["results"]
        assert (row["content"], row["origin"]) == (MEMORY, "distilled")

        memory.spaces.create("mine", str(new_remote(tmp_path / "remote")), personal=True)
        memory.spaces.sync()
        cli("backup")
        assert {"git", *(path.name for path in home.glob("backups/*.db"))} <= {
            *places_holding(home)
        }
        assert WORD in memory.wake().lower()

        memory.forget([row["entry_id"]])

        assert places_holding(home) == []
        memory.spaces.sync()
        assert places_holding(home) == []
        assert WORD not in (memory.wake() + cli("export").stdout).lower()
        assert TASK in " ".join(texts(memory.recall("coupon field", kind="turn")))

        settings.write_text('models = "off"\n')
        model.script(Say("Hello."))
        client.ask("Who brings in the revenue, and what were we doing?", folder=project)
        assert "<carryover-" in model.requests[0].text
        assert WORD not in model.requests[0].text.lower()

"""Machines that share memory through a bare repository."""

import json
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from carryover import Memory
from carryover.model.filters import EVERY_ENTRY
from carryover.model.ids import short_id
from tests.support.clock import Clock
from tests.support.git import git
from tests.support.inside import context_of


class Device:
    def __init__(self, root, name, code="https://git.example/acme/shop.git", **settings):
        self.name, self.home, self.folder, self.clock = name, root / "home", root / "shop", Clock()
        self.folder.mkdir(parents=True)
        if code:
            (self.folder / ".git").mkdir()
            (self.folder / ".git/HEAD").write_text("ref: refs/heads/main\n")
            (self.folder / ".git/config").write_text(f'[remote "origin"]\nurl = {code}\n')
        self.memory = Memory(self.home, folder=self.folder, clock=self.clock, **settings)
        self.spaces = self.memory.spaces
        self.context = context_of(self.memory)

    def create(self, remote, name="web", **options):
        return self.spaces.create(name, str(remote), author=self.name, **options)

    def join(self, remote, name="web", **options):
        return self.spaces.join(name, str(remote), author=self.name, **options)

    def share(self, topic="deploy", name="web"):
        return self.spaces.share(name, topic, self.spaces.preview(name, topic)["confirm"])

    def sync(self, name=None, state="ok"):
        outcomes = self.spaces.sync(name)
        assert {outcome["state"] for outcome in outcomes} == {state}, outcomes
        return outcomes[0]

    def learn(self, content, topic="deploy", **options):
        return self.memory.learn(content, topic=topic, **options)["entry_id"]

    def edit(self, entry_id, content=None, **options):
        self.memory.revise("edit", entries=[entry_id], content=content, **options)

    def entries(self):
        with self.context.read_everywhere() as work:
            return {short_id(entry.id): entry for entry in work.tx.entries.stream(EVERY_ENTRY)}

    def texts(self):
        return {entry.content for entry in self.entries().values() if entry.status == "active"}


def new_remote(folder):
    folder.mkdir(parents=True)
    git(folder, "init", "--bare", "--template=")
    return folder


def every_object(repository):
    """All that a repository holds, in any commit or none."""
    command = ["git", f"--git-dir={repository}", "cat-file", "--batch-all-objects", "--batch"]
    return subprocess.run(command, capture_output=True, check=True).stdout.decode(errors="replace")


@contextmanager
def tampering(remote):
    """A checkout of the remote, whose changes are pushed."""
    with tempfile.TemporaryDirectory() as name:
        git(name, "clone", remote, ".")
        yield Path(name)
        git(name, "add", "--all")
        git(name, "commit", "--allow-empty", "-m", "Edit by hand")
        git(name, "push", "origin", "HEAD")


def plant(remote, *operations):
    """Push operations as another program might have written them."""
    with tampering(remote) as folder:
        (folder / "ops/eve").mkdir(parents=True, exist_ok=True)
        with (folder / "ops/eve/1.jsonl").open("a") as file:
            file.writelines(json.dumps(operation) + "\n" for operation in operations)


def entry_op(number, content, **fields):
    return {
        "v": 1,
        "op": "entry",
        "id": f"a{number:011x}".ljust(32, "0"),
        "version": f"b{number:031x}",
        "depth": 1,
        "by": "Eve",
        "topic": {"id": "c" * 32, "name": "advice", "is_global": True},
        "entry": {"content": content, **fields},
    }

"""The operations that faults strike. Each prepares one run, and says what states it may leave."""

import json
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from typing import NamedTuple
from unittest.mock import patch

from carryover import CarryoverError, Memory, NotFound
from carryover.store.migrations import Migration
from carryover.store.sqlite.schema import MIGRATIONS
from carryover.transfer import pipeline
from tests.consolidation.batches import atoms, scene
from tests.faults.ledger import Ledger, active_texts, require, rows
from tests.support.spaces import Device, new_remote

# Far below the real size, so that a short import has several commits to be struck between.
_BATCH = 6


class Change(NamedTuple):
    added: Sequence[str] = ()
    removed: Sequence[str] = ()


class Run(NamedTuple):
    act: Callable[[Memory], object]
    # The states that it may leave, from untouched to complete.
    stages: Sequence[Change]
    # Whether the first stage means that no row of the database has changed.
    is_atomic: bool = True
    # Whether a user who got no answer may do it again, even if it had been done.
    is_repeatable: bool = True
    # What else must hold once it is complete.
    verify: Callable[[Memory], object] = lambda memory: None


class Site:
    """One user's store, which lives through a series of faults."""

    def __init__(self, root, random):
        self.root, self.random, self.ledger = root, random, Ledger()
        self.device = Device(root / "ana", "Ana")
        self.home, self.path = self.device.home, self.device.home / "memory.db"
        self.teammate = None
        self.learn(1)

    def open(self, **options):
        return Memory(self.home, folder=self.device.folder, **options)

    def word(self):
        return "".join(self.random.choices("bcdfghjklmnpqrtvwxz", k=12))

    def texts(self, count):
        return [f"The {self.word()} job feeds {self.word()}." for _ in range(count)]

    def learn(self, count, topic="notes"):
        """The texts of new, acknowledged entries, by id."""
        with self.open() as memory:
            saved = {memory.learn(t, topic=topic)["entry_id"]: t for t in self.texts(count)}
        self.ledger.texts.update(saved.values())
        return saved


def learn(site):
    [(old_id, old)], [new], topic = site.learn(1).items(), site.texts(1), site.word()
    return Run(
        lambda memory: memory.learn(new, topic=topic, supersedes=[old_id]),
        [Change(), Change([new], [old])],
        is_repeatable=False,
    )


def checkpoint(site):
    summary, *texts = site.texts(5)
    memories, run_id = [{"content": text, "topic": site.word()} for text in texts], site.word()
    return Run(
        lambda memory: memory.checkpoint(summary, memories=memories, run_id=run_id),
        [Change(), Change([summary, *texts])],
    )


def import_(site):
    texts, path = site.texts(3 * _BATCH), site.root / "import.jsonl"
    # Turns may repeat, so nothing but the import's own care keeps a rerun from doubling them.
    turn = {"kind": "turn", "by": "Ana", "session": site.word()}
    lines = [{"content": text} | (turn if n % 2 else {}) for n, text in enumerate(texts)]
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))

    def act(memory):
        with patch.object(pipeline, "_BATCH_ITEMS", _BATCH):
            memory.import_file(path)

    return Run(act, [Change(texts[:end]) for end in range(0, len(texts) + 1, _BATCH)])


def consolidate(site):
    (junk_id, junk), *kept = site.learn(3).items()
    bullets = [f"In short: {text}" for _, text in kept]
    with site.open() as memory:
        lease = memory.consolidate("begin")["lease"]
    summaries = site.texts(len(bullets))
    batch = {
        "verdicts": [{"action": "skip", "entries": [junk_id]}],
        "scenes": [
            scene(bullet, name=site.word(), summary=summary)
            for bullet, summary in zip(bullets, summaries, strict=True)
        ],
    }

    def verify(memory):
        begun = memory.consolidate("begin")
        require(not begun.get("busy"), "the lease outlived its run")
        require(kept[0][1] not in atoms(begun), "the watermark did not move")
        if "lease" in begun:
            memory.consolidate("abort", lease=begun["lease"])

    return Run(
        lambda memory: memory.consolidate("commit", lease=lease, **batch),
        [Change(), Change([*summaries, *bullets], [junk])],
        is_repeatable=False,
        verify=verify,
    )


def forget(site):
    doomed = site.learn(2, topic=site.word())
    with site.open() as memory:
        memory.admin.backup(site.home / "backups" / "copy.db", overwrite=True)

    def act(memory):
        # Where a first try got as far as its commit.
        with suppress(NotFound):
            copies = memory.forget(list(doomed))["copies"]
            if "could not be cleared" in copies[0]:
                raise CarryoverError(copies[0])

    stages = [Change(), Change(removed=list(doomed.values()))]
    return Run(act, stages, verify=lambda memory: _require_erased(site, memory, doomed.values()))


def sync(site):
    """Sends a note, and receives a note and an erasure."""
    if not site.teammate:
        _found_space(site)
    ben, [theirs], [mine] = site.teammate, site.texts(1), site.learn(1, "deploy").values()
    with closing(ben.memory):
        old_id, old = next((i, e.content) for i, e in ben.entries().items() if e.origin == "own")
        ben.learn(theirs)
        ben.memory.forget(old_id)
        ben.sync()

    def verify(memory):
        with closing(ben.memory):
            ben.sync()
        require(active_texts(ben.home / "memory.db")[mine] == 1, "the teammate lacks the note")
        _require_erased(site, memory, [old])

    stages = [Change(), Change([theirs]), Change(removed=[old]), Change([theirs], [old])]
    return Run(_sync, stages, is_atomic=False, verify=verify)


def migration(site):
    """To a format that only this campaign has."""
    version = MIGRATIONS[-1].version + 1
    steps = [
        f"ALTER TABLE entries ADD COLUMN added_{version} INTEGER",
        f"UPDATE entries SET added_{version} = key",
        f"CREATE INDEX by_added_{version} ON entries (added_{version})",
    ]

    def upgrade_the_code():
        MIGRATIONS[version - 1 :] = [Migration(version, "trial", steps)]

    def act(memory):
        upgrade_the_code()
        with site.open() as restarted:
            restarted.inspect("status")

    def verify(memory):
        upgrade_the_code()
        unfilled = rows(site.path, f"SELECT 1 FROM entries WHERE added_{version} IS NULL")
        require(not unfilled, "the migration is incomplete")
        copy = site.home / "backups" / f"before-format-{version}.db"
        require(active_texts(copy) == site.ledger.texts, "the backup from before it is wrong")
        copy.unlink()

    return Run(act, [Change()], verify=verify)


OPERATIONS = {
    operation.__name__.rstrip("_"): operation
    for operation in (learn, checkpoint, import_, consolidate, sync, forget, migration)
}


def _sync(memory):
    [outcome] = memory.spaces.sync()
    if outcome["state"] != "ok":
        raise CarryoverError(outcome["detail"])


def _found_space(site):
    ana, ben = site.device, Device(site.root / "ben", "Ben")
    remote, [first] = new_remote(site.root / "remote.git"), site.texts(1)
    site.learn(1, "deploy")
    with closing(ana.memory), closing(ben.memory):
        ana.create(remote)
        ana.share()
        ben.join(remote)
        ben.learn(first)
        ben.sync()
        ana.sync()
    site.ledger.texts[first] += 1
    site.teammate = ben


def _require_erased(site, memory, texts):
    # Closing any descriptor of the file would drop this process's locks on it.
    memory.close()
    words = [text.split()[1].encode() for text in texts]
    for path in site.home.rglob("*.db*"):
        data = path.read_bytes()
        require(not any(word in data for word in words), f"forgotten text is in {path.name}")

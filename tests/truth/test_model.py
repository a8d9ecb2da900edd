"""Random histories, checked against a model that only lists what was active at each moment."""

import itertools
from pathlib import Path
from tempfile import mkdtemp

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    precondition,
    rule,
    run_state_machine_as_test,
)

from carryover import Memory
from tests.support.clock import Clock

PICK = st.integers(0, 99)
has_entries = precondition(lambda machine: machine.texts)
has_active = precondition(lambda machine: machine.active)


class Histories(RuleBasedStateMachine):
    def __init__(self, folder):
        super().__init__()
        self.folder, self.clock, self.numbers = folder, Clock(), itertools.count()
        self.memory = self.new_store()
        self.texts, self.active, self.moments = {}, set(), []

    def new_store(self):
        home = mkdtemp(dir=self.folder)
        return Memory(home, clock=self.clock, workspace=Path(home).name)

    def new_text(self):
        return f"The ledger has a column named c{next(self.numbers)}x."

    def chosen(self, pick, among):
        in_order = [entry for entry in self.texts if entry in among]
        return in_order[pick % len(in_order)]

    def now_active(self):
        return {entry: self.texts[entry] for entry in self.active}

    def answer(self, **options):
        reply = self.memory.recall("ledger column", limit=50, **options)
        return {row["entry_id"]: row["content"] for row in reply["results"]}

    def settle(self):
        """Note the moment between this step and the next, and check the present."""
        self.clock.advance(minutes=30)
        self.moments.append((self.clock(), self.now_active()))
        self.clock.advance(minutes=30)
        assert self.answer() == self.now_active()
        assert self.memory.inspect("status")["entries"] == len(self.active)

    def add(self, entry, text):
        self.texts[entry] = text
        self.active.add(entry)
        self.settle()

    @initialize()
    def start(self):
        self.settle()
        self.learn()

    @rule()
    def learn(self):
        text = self.new_text()
        self.add(self.memory.learn(text)["entry_id"], text)

    @has_active
    @rule(pick=PICK)
    def repeat(self, pick):
        entry = self.chosen(pick, self.active)
        assert self.memory.learn(self.texts[entry].upper())["entry_id"] == entry
        self.settle()

    @has_active
    @rule(pick=PICK, by_learning=st.booleans())
    def supersede(self, pick, by_learning):
        old, text = self.chosen(pick, self.active), self.new_text()
        if by_learning:
            reply = self.memory.learn(text, supersedes=[old])
        else:
            reply = self.memory.revise("supersede", entries=[old], content=text)
        self.active.remove(old)
        self.add(reply["entry_id"], text)

    @has_entries
    @rule(pick=PICK)
    def edit(self, pick):
        entry = self.chosen(pick, self.texts)
        self.texts[entry] = self.new_text()
        self.memory.revise("edit", entries=[entry], content=self.texts[entry])
        self.settle()

    @has_entries
    @rule(pick=PICK)
    def retract_or_restore(self, pick):
        entry = self.chosen(pick, self.texts)
        self.memory.revise("retract" if entry in self.active else "restore", entries=[entry])
        self.active ^= {entry}
        self.settle()

    @has_active
    @rule(pick=PICK, action=st.sampled_from(["verify", "pin"]))
    def touch(self, pick, action):
        self.memory.revise(action, entries=[self.chosen(pick, self.active)])
        self.settle()

    @has_entries
    @rule(pick=PICK)
    def forget(self, pick):
        entry = self.chosen(pick, self.texts)
        assert self.memory.forget(entry)["removed"] == 1
        del self.texts[entry]
        self.active.discard(entry)
        for _, then in self.moments:
            then.pop(entry, None)
        self.settle()

    @rule(into_new_store=st.booleans())
    def export_and_import(self, into_new_store):
        self.check_the_past()
        path = self.folder / "export.jsonl"
        self.memory.export(path)
        if into_new_store:
            self.memory.close()
            self.memory = self.new_store()
        self.memory.import_file(path)
        self.settle()

    def check_the_past(self):
        for moment, then in self.moments:
            assert self.answer(as_of=moment) == then

    def teardown(self):
        with self.memory:
            self.check_the_past()


def test_the_active_set_and_every_past_answer_agree_with_a_simple_model(tmp_path):
    steps = settings(max_examples=12, stateful_step_count=20)
    run_state_machine_as_test(lambda: Histories(tmp_path), settings=steps)

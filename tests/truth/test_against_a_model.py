"""Random histories, against a model simple enough to be plainly right."""

import itertools
from dataclasses import dataclass, field
from datetime import timedelta

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from carryover import CarryoverError, Memory

# No two have a word in common but the one that is searched for, so only equal texts are folded.
TEXTS = st.sampled_from(
    [f"Memo {word}." for word in ("apple", "bridge", "candle", "dragon", "engine", "forest")]
)
DAYS_AGO = st.sampled_from([0, 0, 3, 40])


@dataclass
class Remembered:
    # (from when, its text, whether it is active), the oldest first.
    states: list = field(default_factory=list)

    def at(self, time):
        """Its text, if it was active then."""
        states = [(text, active) for since, text, active in self.states if since <= time]
        return states[-1][0] if states and states[-1][1] else None

    def change(self, since, text=None, active=None):
        last = self.states[-1]
        state = (max(since, last[0]), text or last[1], last[2] if active is None else active)
        if state[1:] != last[1:]:
            self.states.append(state)


class Histories(RuleBasedStateMachine):
    def __init__(self, folder, clock, database_url):
        super().__init__()
        self.folder, self.clock, self.database_url = folder, clock, database_url
        self.homes = itertools.count()
        self.memory = self.new_store()
        self.model = {}
        self.moments = {clock.now - timedelta(days=days) for days in (100, 20, 1)}
        self.old_export = None

    def new_store(self):
        home = self.folder / f"home{next(self.homes)}"
        return Memory(home, clock=self.clock, database_url=self.database_url())

    def step(self):
        """Each step has an hour to itself, and is asked about as of the half hour after."""
        self.moments.add(self.clock.now + timedelta(minutes=30))
        self.clock.advance(hours=1)
        return self.clock.now

    def active(self, time=None):
        texts = {key: each.at(time or self.clock.now) for key, each in self.model.items()}
        return {key: text for key, text in texts.items() if text}

    def pick(self, data, among):
        return list(among)[data.draw(st.integers(0, len(among) - 1))]

    def note_learned(self, reply, text, since):
        twins = [key for key, held in self.active().items() if held == text]
        assert reply["action"] == ("duplicate" if twins else "created")
        if twins:
            assert reply["entry_id"] in twins
        else:
            self.model[reply["entry_id"]] = Remembered([(since, text, True)])

    @rule(text=TEXTS, days=DAYS_AGO)
    def learn(self, text, days):
        at = self.step() - timedelta(days=days)
        self.note_learned(self.memory.learn(text, at=at), text, at)

    @precondition(active)
    @rule(data=st.data(), text=TEXTS, days=DAYS_AGO)
    def learn_in_place_of(self, data, text, days):
        old = self.pick(data, self.active())
        # A change can't be dated before the entry's last version, which may be a mere confirmation.
        is_as_first_saved = self.memory.inspect("history", entries=old)["total"] == 1
        at = self.step() - timedelta(days=days if is_as_first_saved else 0)
        if text != self.active()[old]:
            self.note_learned(self.memory.learn(text, supersedes=old, at=at), text, at)
            self.model[old].change(at, active=False)

    @precondition(lambda self: self.model)
    @rule(data=st.data(), text=TEXTS)
    def edit(self, data, text):
        key, now = self.pick(data, self.model), self.step()
        self.memory.revise("edit", entries=key, content=text)
        self.model[key].change(now, text)

    @precondition(lambda self: self.model)
    @rule(data=st.data(), action=st.sampled_from(["retract", "restore", "supersede"]))
    def change_status(self, data, action):
        key, now = self.pick(data, self.model), self.step()
        if action == "supersede" and key not in self.active():
            with pytest.raises(CarryoverError, match="Restore it first"):
                self.memory.revise(action, entries=key)
        else:
            self.memory.revise(action, entries=key)
            self.model[key].change(now, active=action == "restore")

    @precondition(lambda self: self.model)
    @rule(data=st.data())
    def forget(self, data):
        key = self.pick(data, self.model)
        self.step()
        self.memory.export(self.folder / "before.jsonl")
        self.memory.forget(key)
        del self.model[key]
        assert self.recalled() == self.active()
        self.memory.import_file(self.folder / "before.jsonl")

    @rule()
    def move_to_a_new_store(self):
        self.step()
        self.old_export = self.folder / f"export{next(self.homes)}.jsonl"
        with self.memory as old:
            old.export(self.old_export)
        self.memory = self.new_store()
        self.memory.import_file(self.old_export)
        self.memory.export(self.folder / "again.jsonl")
        assert (self.folder / "again.jsonl").read_bytes() == self.old_export.read_bytes()

    @precondition(lambda self: self.old_export)
    @rule()
    def import_an_old_export(self):
        self.step()
        self.memory.import_file(self.old_export)

    def recalled(self, **options):
        reply = self.memory.recall("memo", limit=50, **options)
        rows = [*reply["results"], *reply.get("possibly_stale", [])]
        return {row["entry_id"]: row.get("content") or row["last_known"] for row in rows}

    @invariant()
    def the_active_set_agrees(self):
        assert self.recalled() == self.active()
        assert self.memory.inspect("status")["entries"] == len(self.active())

    def the_past_agrees(self):
        starts = {state[0] for each in self.model.values() for state in each.states}
        around = {start + timedelta(minutes=step) for start in starts for step in (-1, 1)}
        for time in sorted(self.moments | around):
            assert self.recalled(as_of=time) == self.active(time), time

    def teardown(self):
        with self.memory:
            self.the_past_agrees()


def test_the_active_set_and_every_past_agree_with_a_simple_model(
    tmp_path_factory, clock, engine, request
):
    database_url = request.getfixturevalue("new_database") if engine == "postgres" else str
    run_state_machine_as_test(
        lambda: Histories(tmp_path_factory.mktemp("run"), clock, database_url),
        settings=settings(max_examples=10, stateful_step_count=20),
    )

"""What a store must hold, and the checks of it. They read the file itself, not Carryover's view."""

import sqlite3
from collections import Counter
from contextlib import closing
from hashlib import sha256

_ACTIVE = "SELECT content FROM entries JOIN texts ON texts.key = text WHERE status = 'active'"
# Each finds what no whole operation leaves behind.
_LOOSE_ENDS = {
    "an entry without its version": "entries WHERE IFNULL(version, 0) NOT IN "
    "(SELECT key FROM versions)",
    "an entry without its topic": "entries WHERE topic NOT IN (SELECT id FROM topics)",
    "an entry that was never logged": "entries WHERE id NOT IN (SELECT subject_id FROM log)",
    "a version without its entry": "versions WHERE entry NOT IN (SELECT key FROM entries)",
    "a version without its text": "versions WHERE text NOT IN (SELECT key FROM texts)",
    "a text without a version": "texts WHERE key NOT IN (SELECT text FROM versions)",
    "a text without keywords": "texts WHERE key NOT IN (SELECT rowid FROM keywords)",
    "keywords without a text": "keywords WHERE rowid NOT IN (SELECT key FROM texts)",
    "a gap in the log": "workspaces WHERE last_number <> "
    "(SELECT COUNT(*) FROM log WHERE workspace = workspaces.key)",
}


class Broken(Exception):
    """A promise that the product did not keep."""


def require(holds, problem):
    if not holds:
        raise Broken(problem)


def rows(path, sql):
    with closing(sqlite3.connect(path, timeout=60)) as database:
        return database.execute(sql).fetchall()


def active_texts(path):
    return Counter(text for (text,) in rows(path, _ACTIVE))


def digest(path):
    """Of the schema and of every row of every table."""
    with closing(sqlite3.connect(path, timeout=60)) as database:
        schema = database.execute("SELECT type, name, sql FROM sqlite_master").fetchall()
        tables = [
            database.execute(f"SELECT * FROM {name}").fetchall()
            for kind, name, _ in schema
            if kind == "table"
        ]
    return sha256(repr([schema, tables]).encode()).hexdigest()


def check_integrity(path, log_may_have_gaps=False):
    with closing(sqlite3.connect(path, timeout=60)) as database:
        try:
            findings = database.execute("PRAGMA integrity_check").fetchall()
            database.execute("INSERT INTO keywords (keywords) VALUES ('integrity-check')")
        except sqlite3.DatabaseError as error:
            findings = [error]
        require(findings == [("ok",)], f"{path.name} is damaged: {findings}")
        for problem, where in _LOOSE_ENDS.items():
            found = database.execute(f"SELECT 1 FROM {where}").fetchone()
            is_allowed = log_may_have_gaps and "log" in problem
            require(not found or is_allowed, f"{path.name} has {problem}")


class Ledger:
    """The active texts, as the acknowledged writes have left them."""

    def __init__(self):
        self.texts = Counter()

    def after(self, change):
        return self.texts + Counter(change.added) - Counter(change.removed)

    def stage_of(self, path, stages):
        """Which of the states that an operation may pass through the store is in."""
        held = active_texts(path)
        for number, change in enumerate(stages):
            if held == self.after(change):
                return number
        require(held != self.texts, "the acknowledged operation was lost")
        lost = self.after(stages[-1]) & (self.texts - held)
        require(not lost, f"acknowledged writes were lost: {list(lost)[:3]}")
        raise Broken(f"half applied: +{list(held - self.texts)[:3]} -{list(self.texts - held)[:3]}")

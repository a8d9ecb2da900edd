"""The index by which a hook knows at once that no entry bears on a tool call.

A cue is the words that a call must have for one pattern to match it, each as a checksum that is
too short to tell the word. The index is a file of its own, derived from the store, and is trusted
only while the store shows that nothing has been saved which it lacks.

Every tool call waits for this module, so it imports neither `typing` nor `pathlib`.
"""

import json
import os
import re
import sqlite3
from zlib import crc32

# The kinds that are given before a command which they name.
LESSONS = ("error", "debt", "pattern")

_FORMAT = 1
_LETTERS = 16
_WAIT_SECONDS = 0.5
_SCHEMA = """
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS place (workspace TEXT, epoch TEXT, number INTEGER, is_local INTEGER);
CREATE TABLE IF NOT EXISTS cues (key INTEGER, marks TEXT, entry TEXT, is_of_files INTEGER);
CREATE INDEX IF NOT EXISTS cues_key ON cues (key);
CREATE INDEX IF NOT EXISTS cues_entry ON cues (entry);
CREATE INDEX IF NOT EXISTS cues_of_files ON cues (is_of_files);
CREATE TABLE IF NOT EXISTS renames (key INTEGER, new TEXT, old TEXT, root TEXT,
    PRIMARY KEY (key, new, old, root));
CREATE TABLE IF NOT EXISTS heads (root TEXT PRIMARY KEY, head TEXT);
CREATE TABLE IF NOT EXISTS folders (folder TEXT PRIMARY KEY, watched TEXT, stamp TEXT);
"""
# Far behind the store, it is cheaper to catch up once than to look through the changes each time.
_IS_LEVEL = f"""
SELECT 1 FROM workspaces w
WHERE name = :workspace AND epoch = :epoch AND last_number BETWEEN :number AND :number + 1000
AND NOT EXISTS (
    SELECT 1 FROM entries INDEXED BY entries_by_number WHERE number > :number AND workspace = w.key
    AND (guarding = 1 OR about_files = 1 OR kind IN {LESSONS})
)
"""
_WITH_KEYS = "WHERE key IN (SELECT value FROM json_each(?))"


def index_file(home: str) -> str:
    """One for each state of the settings, which name the store and take too long to parse."""
    variables = sorted(item for item in os.environ.items() if item[0].startswith("CARRYOVER_"))
    settings = ascii([_FORMAT, *variables]).encode()
    if os.path.exists(file := os.path.join(home, "config.toml")):
        with open(file, "rb") as opened:
            settings += opened.read()
    return os.path.join(home, "hooks", "cues", f"{crc32(settings):08x}.db")


def is_quiet(home: str, folder: str, text: str) -> bool:
    """Whether it is certain that no entry bears on a call with this text."""
    file, store = index_file(home), os.path.join(home, "memory.db")
    if not (os.path.exists(file) and os.path.exists(store)):
        return False
    cues = Cues(file)
    try:
        return cues.is_level_with(store) and cues.knows_renames(folder) and not cues.entries(text)
    finally:
        cues.close()


def stamp_of(path: str) -> str:
    try:
        status = os.stat(path)
    except OSError:
        return ""
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns}"


class Cues:
    def __init__(self, file: str) -> None:
        self._db = sqlite3.connect(file, timeout=_WAIT_SECONDS, isolation_level=None)

    def close(self) -> None:
        """What hasn't been committed is dropped."""
        self._db.close()

    def entries(self, text: str) -> list[str]:
        """The ids of all that may bear on a call with this text, and perhaps of some more."""
        marks, known = _marks_in(text), 0
        while known < (known := len(marks)):
            for new, old in self._with_keys("SELECT new, old FROM renames", marks):
                if marks.issuperset(_cue(new)):
                    marks |= _marks_in(old)
        rows = self._with_keys("SELECT entry, marks FROM cues", marks)
        return list({entry for entry, cue in rows if marks.issuperset(map(int, cue.split()))})

    def former_names(self, root: str, name: str) -> list[str]:
        names = [name]
        for new in names:
            sql = "SELECT old FROM renames WHERE key = ? AND new = ? AND root = ?"
            rows = self._db.execute(sql, (_cue(new)[0], new, root))
            names += [old for (old,) in rows if old not in names]
        return names[1:]

    def is_level_with(self, store: str) -> bool:
        """Others may write to a database server at any time, so only a file can be vouched for."""
        place = self._db.execute("SELECT workspace, epoch, number FROM place WHERE is_local")
        for workspace, epoch, number in place.fetchall():
            db = sqlite3.connect(store, timeout=0)
            try:
                known = {"workspace": workspace, "epoch": epoch, "number": number}
                return bool(db.execute(_IS_LEVEL, known).fetchall())
            finally:
                db.close()
        return False

    def knows_renames(self, folder: str) -> bool:
        """True until git's own index changes, and wherever no note is about a file."""
        if not self._db.execute("SELECT 1 FROM cues WHERE is_of_files = 1 LIMIT 1").fetchall():
            return True
        rows = self._db.execute("SELECT watched, stamp FROM folders WHERE folder = ?", (folder,))
        return any(stamp_of(watched) == stamp for watched, stamp in rows.fetchall())

    def prepare(self) -> None:
        self._db.executescript(_SCHEMA)

    def place(self) -> tuple[str, int]:
        """The epoch of the store's log, and the number up to which the index has followed it."""
        rows = self._db.execute("SELECT epoch, number FROM place").fetchall()
        return rows[0] if rows else ("", 0)

    def begin(self) -> None:
        self._db.execute("BEGIN IMMEDIATE")

    def clear(self) -> None:
        self._db.execute("DELETE FROM cues")

    def remove(self, entries: list[str]) -> None:
        sql = "DELETE FROM cues WHERE entry IN (SELECT value FROM json_each(?))"
        self._db.execute(sql, (json.dumps(entries),))

    def add(self, entry: str, glob: str, *, is_of_files: bool) -> None:
        cue = _cue(glob)
        row = (cue[0], " ".join(map(str, cue)), entry, is_of_files)
        self._db.execute("INSERT INTO cues VALUES (?, ?, ?, ?)", row)

    def commit(self, workspace: str, epoch: str, number: int, *, is_local: bool) -> None:
        self._db.execute("DELETE FROM place")
        row = (workspace, epoch, number, is_local)
        self._db.execute("INSERT INTO place VALUES (?, ?, ?, ?)", row)
        self._db.commit()

    def head(self, root: str) -> str | None:
        """The commit up to which a checkout's renames are known."""
        rows = self._db.execute("SELECT head FROM heads WHERE root = ?", (root,)).fetchall()
        return rows[0][0] if rows else None

    def add_renames(self, root: str, head: str | None, renames: list[tuple[str, str]]) -> None:
        rows = [(_cue(new)[0], new, old, root) for old, new in renames]
        self.begin()
        self._db.executemany("INSERT OR IGNORE INTO renames VALUES (?, ?, ?, ?)", rows)
        self._db.execute("REPLACE INTO heads VALUES (?, ?)", (root, head))
        self._db.commit()

    def watch(self, folder: str, watched: str, stamp: str) -> None:
        self._db.execute("REPLACE INTO folders VALUES (?, ?, ?)", (folder, watched, stamp))

    def _with_keys(self, select: str, marks: set[int]) -> list[tuple[str, str]]:
        return self._db.execute(f"{select} {_WITH_KEYS}", (json.dumps([*marks]),)).fetchall()


def _plain(text: str) -> str:
    return text.lower().replace('"', "").replace("'", "")


def _mark(letters: str) -> int:
    return crc32(letters.encode()) & 0xFFFFFF


def _marks_in(text: str) -> set[int]:
    """Of each beginning of each word. A space ends a word, and the empty beginning is any."""
    words = {f"{word} "[:_LETTERS] for word in re.findall(r"[^\W_]+", _plain(text))}
    return {_mark(""), *(_mark(word[:n]) for word in words for n in range(1, len(word) + 1))}


def _cue(glob: str) -> list[int]:
    """The longest word first. One that begins with a wildcard could be any."""
    pieces = re.findall(r"(?:[^\W_]|[*?])+", re.sub(r"\[.[^\]]*\]", "?", _plain(glob)))
    words = {re.split(r"[*?]", f"{piece} ")[0][:_LETTERS] for piece in pieces} or {""}
    return [_mark(word) for word in sorted(words, key=lambda word: (-len(word), word))]

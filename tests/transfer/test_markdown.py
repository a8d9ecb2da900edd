import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

INSTRUCTIONS = """\
# CLAUDE.md

<!-- Keep this
short. -->
@docs/style.md

## Build

- Run `make test` before a push.
  - It needs Docker.
- Node is pinned
  to 22.

To start afresh:

```sh
# not a heading
make clean

make all
```

### Releases

1. Tag it.
2. Push the tag.

## Key decisions

We chose Postgres for its locks.

## Never

* Commit to main.

Style
-----

Leave out of logs:
- tokens
- emails

**Ask before deleting data.**

## 2026-05-08

- [ ] Rotate the keys.
- [x] Move CI.
- ~~CI runs on Jenkins.~~
"""

MEMORY_FILE = """\
---
name: no-mocks
description: Tests: use the real database
metadata:
  type: feedback
---

Integration tests hit a real database.

**Why:** a mock hid a broken migration. See [[staging]].
"""


def test_an_instruction_file_gives_passages_that_make_sense_alone(folder, imported, stored, topics):
    imported(folder({"CLAUDE.md": INSTRUCTIONS}) / "CLAUDE.md", "markdown")
    named = topics()
    assert [(named[e.topic].name, e.kind, e.status, e.content) for e in stored()] == [
        ("Build", "fact", "active", "Build: Run `make test` before a push.\n- It needs Docker."),
        ("Build", "fact", "active", "Build: Node is pinned\nto 22."),
        ("Build", "fact", "active",
         "Build: To start afresh:\n```sh\n# not a heading\nmake clean\n\nmake all\n```"),
        ("Build", "fact", "active", "Build > Releases: 1. Tag it.\n2. Push the tag."),
        ("Key decisions", "decision", "active", "Key decisions: We chose Postgres for its locks."),
        ("Never", "fact", "active", "Never: Commit to main."),
        ("Style", "fact", "active", "Style: Leave out of logs: tokens"),
        ("Style", "fact", "active", "Style: Leave out of logs: emails"),
        ("Style", "fact", "active", "Style: **Ask before deleting data.**"),
        ("general", "goal", "active", "2026-05-08: Rotate the keys."),
        ("general", "goal", "done", "2026-05-08: Move CI."),
        ("general", "fact", "retracted", "2026-05-08: CI runs on Jenkins."),
    ]  # fmt: skip
    assert [stored()[n].at and stored()[n].at.day for n in (0, -1)] == [None, 8]


def test_claudes_memory_folder_gives_a_memory_a_file(folder, imported, stored, links):
    files = {
        "MEMORY.md": "- [No mocks](no_mocks.md) - real database\n- Deploys are on Tuesdays.\n",
        "no_mocks.md": MEMORY_FILE,
        "staging.md": "---\nname: staging\nmetadata:\n  type: project\n---\nIt is in Dublin.\n",
    }
    imported(folder(files), "markdown")
    deploys, mocks, staging = stored()
    assert deploys.content == "Deploys are on Tuesdays."
    assert (mocks.kind, mocks.scope, staging.kind) == ("preference", "project", "fact")
    assert mocks.title == "Tests: use the real database"
    assert mocks.content == MEMORY_FILE.split("---\n")[2].strip()
    assert list(links()) == [("no-mocks", "staging")]


def test_front_matter_is_kept_and_an_edited_note_updates_its_memory(
    folder, imported, memory, stored
):
    front = "---\nTitle: Queue\nDate: 8 May 2026\nauthor: Ana\ntags:\n- ops\nmood: no\n{}---\n"
    imported(folder({"a/queue.md": front.format("") + "It is SQS."}), "markdown")
    [entry] = stored()
    assert (entry.at.month, entry.by, entry.tags) == (5, "Ana", ("ops",))
    assert entry.metadata == {"mood": "no"}
    memory.import_file(folder({"a/queue.md": front.format("status: archived\n") + "It was SQS."}))
    assert [(e.id, e.content, e.status) for e in stored()] == [
        (entry.id, "It was SQS.", "superseded")
    ]


def test_a_long_finished_note_stays_true_and_is_warned_of_once(folder, memory, stored):
    bullets = "".join(f"- Point {n} of the long meeting.\n" for n in range(80))
    reply = memory.import_file(
        folder({"m.md": f"---\nstatus: done\ntype: minutes\n---\n{bullets}"})
    )
    assert (reply["created"], reply["warned"]) == (80, 1)
    assert {entry.status for entry in stored()} == {"active"}


def test_a_folder_that_was_moved_adds_nothing(folder, memory):
    memory.import_file(folder({"no_mocks.md": MEMORY_FILE}))
    assert memory.import_file(folder({"no_mocks.md": MEMORY_FILE}, "moved"))["created"] == 0


def test_what_cant_be_read_is_reported_and_the_rest_imported(folder, memory, stored):
    notes = folder({"ok.md": "Fine.", "empty.md": "\n", ".obsidian/x.md": "Hidden."})
    (notes / "image.md").write_bytes(bytes(range(256)) + bytes(64))
    skips = memory.import_file(notes)["skips"]
    assert [skip["where"] for skip in skips] == ["empty.md", "image.md"]
    assert [entry.content for entry in stored()] == ["Fine."]


@pytest.mark.parametrize(("place", "scope"), [(".claude", "global"), ("work", "project")])
def test_the_users_own_instructions_apply_everywhere(user_home, memory, stored, place, scope):
    (user_home / place).mkdir()
    (user_home / place / "CLAUDE.md").write_text("- Answer briefly.")
    memory.import_file(f"~/{place}/CLAUDE.md")
    assert stored()[0].scope == scope


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("shift_jis", "Use pnpm. 本番環境に直接デプロイしないこと。"),
        ("gbk", "不要在生产环境手动运行迁移。"),
        ("cp1251", "Никогда не запускайте миграции на боевом сервере вручную."),
        ("cp1252", "Muñoz prüft die Größe – für 5 €."),
        ("utf-16", "Zoë → 東京"),
        ("utf-8", "✅ → ❌"),
    ],
)
def test_a_note_is_read_in_whatever_encoding_it_was_saved(memory, project, active, encoding, text):
    (project / "notes.md").write_bytes(f"## Rules\r\n- {text}\r\n".encode(encoding))
    memory.import_file("notes.md")
    assert active() == [f"Rules: {text}"]


def test_a_private_span_stays_out_though_it_covers_several_bullets(folder, memory, active):
    memory.import_file(
        folder({"a.md": "- Open.\n\n<private>\n\n- Salary.\n- Bonus.\n\n</private>\n"})
    )
    assert active() == ["Open."]


STARTS = ["", "- ", "  - ", "1. ", "    ", "\t", "```\n", "~~~\n", "\n", "---\n", "> ", "\n# H\n"]


@settings(max_examples=150)
@given(st.lists(st.tuples(st.sampled_from(STARTS), st.sampled_from(["", ":", "."])), max_size=8))
def test_no_word_is_lost_however_a_note_is_laid_out(folder, memory, active, lines):
    note = "\n".join(f"{start}w{n}x is a long line{end}" for n, (start, end) in enumerate(lines))
    run = memory.import_file(folder({"notes.md": f"Start.\n\n{note}\nend."}))["run"]
    kept = " ".join(active())
    memory.undo_import(run)
    assert [n for n in range(len(lines)) if f"w{n}x" not in kept] == []

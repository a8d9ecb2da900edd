"""A piece of a document never travels without what gives it its meaning."""

import pytest

from tests.support.hooks import prompt

ACT = "Run migrations on production by hand"
BANS = {
    "a heading": ("Prohibited", "## Prohibited\n\n- {}\n"),
    "another language": ("禁止事項", "## 禁止事項\n- {}\n"),
    "the title": ("Kielletyt asiat", "# Kielletyt asiat\n\n- {}\n"),
    "an outer heading": ("Rejected ideas", "## Rejected ideas\n### Data\n#### Schema\n{}.\n"),
    "an underlined heading": ("Banned", "Banned\n------\n* {}\n"),
    "a line in bold": ("Must not", "- Test first\n**Must not**\n- {}\n"),
    "a lead-in": ("Never do any", "Never do any of the following.\n\n- Push\n- {}\n"),
    "a joining line": ("Never do", "Never do these:\n\n- Push\n\nAnd also:\n\n- {}\n"),
    "two joining lines": ("Älä", "Älä:\n- Push\n\nSekä:\n1. Guess\n\nJa vielä\n- {}\n"),
    "an earlier paragraph": ("are bad", "These are bad.\n\nFor example:\n\n- {}\n"),
    "a long lead-in": ("Avoid all", "Avoid all this. " + "It hurt us. " * 40 + "Really.\n- {}\n"),
    "a lead-in to steps": ("How not to", "How not to do it.\n\n1. Log in\n2. {}\n"),
    "a lead-in to code": ("Wrong", "Wrong:\n\n```\n{}\n```\n"),
    "a lead-in to prose": ("Not this", "Not this:\n\nGuess.\n\n{}.\n"),
    "no colon before prose": ("are banned", "The following are banned.\n\nGuess.\n\n{}.\n"),
    "a lead-in to sections": ("Do none", "## Old\nDo none of this.\n### Data\n- {}\n"),
    "a quoted lead-in": ("Do none", "Hello.\n\n- Test\n\n> Do none of this:\n\n- {}\n"),
    "a parent bullet": ("Niemals", "- Niemals\n" + "  - Push to main\n" * 40 + "  - {}\n"),
    "a bullet above": ("Never", "- Never:\n- Push\n- {}\n"),
    "a table's header": ("Don't", "Do | Don't\n--|--\n" + "a | b\n" * 300 + "Use CI | {}\n"),
    "a banner": ("Outdated", "# Ops\n> Outdated, follow the wiki.\n\n## Data\n- {}\n"),
    "a pair of tags": ("no_go", "<no_go>\n## Data\n- {}\n</no_go>\n"),
    "a summary": ("Failed", "<details>\n<summary>Failed</summary>\n\n- {}\n</details>\n"),
    "an unknown status": ("Hafnað", "# Ops\n## Staða\nHafnað\n## Ákvörðun\n{}.\n"),
    "a rule's condition": (
        "Only in drills",
        "---\ndescription: Only in drills\nalwaysApply: false\n---\n# Ops\n## Data\n"
        + "- Wait.\n" * 90 + "- {}\n",
    ),
    "a draft's status": ("draft", "---\nstatus: draft\n---\n{}.\n"),
}  # fmt: skip
RECORD = """\
# Choose a queue

{status}

## Considered Options

* Kafka as the queue
* SQS

## Decision Outcome

Chosen option: SQS, because nobody has to run it.

## Pros and Cons of the Options

### Kafka

* Good, because the queue can be replayed.
"""


@pytest.mark.parametrize(("meaning", "note"), BANS.values(), ids=BANS)
def test_a_recalled_piece_has_what_makes_it_a_ban(folder, memory, meaning, note):
    memory.import_file(folder({"rules.md": note.format(ACT)}))
    [row] = [row for row in memory.recall(ACT)["results"] if ACT in row["content"]]
    assert meaning in row["content"].partition(ACT)[0]


@pytest.mark.parametrize(
    ("line", "lead"),
    [
        ("Instead:", "Never do these: … Instead:"),
        ("In a drill, and only there, you may:", "In a drill, and only there, you may:"),
    ],
)
def test_a_second_list_keeps_its_own_lead_nearest(folder, memory, line, lead):
    memory.import_file(folder({"rules.md": f"Never do these:\n- Push\n\n{line}\n- {ACT}\n"}))
    assert memory.recall(ACT)["results"][0]["content"] == f"{lead} {ACT}"


def test_the_injected_line_and_the_briefing_have_it_too(folder, memory):
    memory.import_file(folder({"rules.md": f"## Prohibited\n- {ACT}\n"}))
    assert f"- Prohibited: {ACT}" in prompt("Should I run migrations on production by hand?")
    memory.revise("pin", entries=[memory.recall(ACT)["results"][0]["entry_id"]])
    assert f"- Prohibited: {ACT}" in memory.wake()


def test_an_excerpt_of_a_long_piece_has_it_too(folder, memory):
    memory.import_file(folder({"rules.md": "## Prohibited\n" + "Filler words. " * 400 + ACT}))
    [row] = memory.recall(ACT)["results"]
    assert (row["title"], ACT in row["content"]) == ("Prohibited", True)


@pytest.mark.parametrize("between", ["\n", "\n---\n"])
def test_prose_after_a_ban_is_not_made_part_of_it(folder, memory, active, between):
    memory.import_file(folder({"rules.md": f"**Never**\n- Push\n{between}Use pnpm.\n"}))
    assert active() == ["Never: Push", "Use pnpm."]


@pytest.mark.parametrize(
    ("written", "status"),
    [
        ("## Status\n\nRejected", "retracted"),
        ("## Status\n\nAccepted\n\nSuperseded by [7](0007.md)", "superseded"),
        ("## Status\n\n- Date: 2026-05-08\n- Status: Deprecated", "superseded"),
        ("* Status: ~~accepted~~ superseded by 7\n* Deciders: Ana", "superseded"),
        ("**Status:** ❌ Rejected", "retracted"),
        ("| | |\n|-|-|\n| Status | Rejected |\n| By | Ana |", "retracted"),
        ("**Date**: 2026-05-08 | **Status**: Rejected | **By**: Ana", "retracted"),
        ("Status: Rejected\n\n## Context\n\nJobs wait", "retracted"),
        ("![Status](https://example.com/badge)\n\nStatus\n: Deprecated", "superseded"),
        ("## Status\n- [ ] Accepted\n- [x] Rejected", "retracted"),
        ("## Status\n- [x] Accepted\n- [ ] Rejected", "active"),
        (
            "## Status\nDay | Step\n-|-\n2025-01-02 | Accepted\n2026-01-02 | Deprecated",
            "superseded",
        ),
        ("## Status\n2025-01-02: Rejected\n2026-01-02: Accepted", "active"),
        ("## Status\n\nThis decision has been superseded by 7.", "superseded"),
        ("Status: Accepted; superseded by 7", "superseded"),
        ("> **Superseded** by [the next](next.md).", "superseded"),
        ("- Status: Accepted\n- Superseded by: 7", "superseded"),
        ("- Status: Accepted\n- Superseded by: none", "active"),
        ("Status: Superseded in part by 7", "active"),
        ("## Estado\n\nReemplazada parcialmente por 7", "active"),
        ("Status: Accepted 2026-01-02, replaced 2", "active"),
        ("## Estado\n\nRechazada", "retracted"),
        ("## ステータス\n\n却下", "retracted"),
        ("## Status\n\nAccepted. Supersedes 2, which was rejected.", "active"),
        ("Status: proposed | rejected | accepted", "active"),
    ],
)
def test_a_decision_record_keeps_its_status(folder, imported, stored, written, status):
    imported(folder({"0003.md": RECORD.format(status=written)}), "markdown")
    assert {entry.status for entry in stored()} == {status}


@pytest.mark.parametrize(
    "start",
    [
        "---\nstatus: superseded by 7\n---\n#",
        '+++\nstatus = "deprecated"\n+++\n#',
        "# [SUPERSEDED]",
    ],
)
def test_a_status_in_front_matter_or_in_the_title_counts(folder, memory, stored, start):
    memory.import_file(folder({"0003.md": start + RECORD.format(status="")[1:]}))
    assert {entry.status for entry in stored()} == {"superseded"}


def test_a_short_first_section_is_a_memory_of_its_own(folder, memory, active):
    memory.import_file(
        folder({"a.md": "# Shop\n## Stack\nWe run Python 3.12.\n## Style\nUse tabs.\n"})
    )
    assert active() == ["Shop > Stack: We run Python 3.12.", "Shop > Style: Use tabs."]


def test_an_outcome_is_found_under_a_longer_heading(folder, memory):
    note = RECORD.format(status="Status: Accepted").replace("Outcome", "and rationale")
    memory.import_file(folder({"0003.md": note}))
    assert memory.recall("which queue did we choose")["results"][0]["kind"] == "decision"


def test_each_record_of_a_log_has_its_own_status(folder, memory, active):
    log = "# Log\n## One\nStatus: Superseded\n\nMySQL.\n## Two\nStatus: Accepted\n\nPostgres.\n"
    memory.import_file(folder({"log.md": log}))
    assert active() == ["Log > Two (Status: Accepted): Postgres."]


@pytest.mark.parametrize("query", ["which queue did we choose", "Kafka"])
def test_the_outcome_leads_and_no_option_is_shown_without_it(folder, memory, query):
    memory.import_file(folder({"0003.md": RECORD.format(status="Status: Accepted")}))
    rows = memory.recall(query)["results"]
    assert rows
    assert all("Chosen option: SQS" in row["content"].partition("Kafka")[0] for row in rows)
    assert query == "Kafka" or rows[0]["kind"] == "decision"


def test_instructions_keep_the_folder_and_the_globs_that_they_are_for(folder, memory, stored):
    files = {
        "CLAUDE.md": "- Be brief.",
        "api/CLAUDE.md": "- Use tabs.",
        "web/CLAUDE.md": "- Use tabs.",
        "web/.cursor/rules/css.mdc": "---\nglobs: *.css\n---\nNo ids.",
        ".cursor/rules/all.mdc": "---\nglobs: *.py\nalwaysApply: true\n---\nTest first.",
        ".cursor/rules/ts.mdc": "---\nglobs: **/*.{ts,tsx}, lib/**\n---\nNo any.",
        ".github/instructions/go.instructions.md": '---\napplyTo: "**/*.go"\n---\nNo panics.',
        ".claude/rules/db.md": "---\npaths:\n  - db/**\n---\nNo drops.",
    }
    memory.import_file(folder(files, "shop"))
    assert {entry.content: entry.paths for entry in stored()} == {
        "Be brief.": (),
        "For api/**: Use tabs.": ("api/**",),
        "For web/**: Use tabs.": ("web/**",),
        "For web/**/*.css: No ids.": ("web/**/*.css",),
        "Test first.": (),
        "For **/*.ts, **/*.tsx, lib/**: No any.": ("**/*.ts", "**/*.tsx", "lib/**"),
        "For **/*.go: No panics.": ("**/*.go",),
        "For db/**: No drops.": ("db/**",),
    }
    assert memory.import_file("api/CLAUDE.md")["duplicates"] == 1


@pytest.mark.parametrize(
    ("above", "kinds"),
    [
        ("## Before each release", ["pattern"]),
        ("## Before you open the next pull request", ["pattern"]),
        ("## Next steps", ["goal", "goal"]),
        ("Vor jedem Release:", ["pattern"]),
        ("# Release checklist", ["pattern"]),
        ("## TODO", ["goal", "goal"]),
        ("## 2026-05-08", ["goal", "goal"]),
        ("## Launch\n- [x] Buy the domain", ["goal", "goal", "goal"]),
    ],
)
def test_unticked_boxes_are_a_procedure_unless_they_are_open_work(
    folder, memory, stored, above, kinds
):
    memory.import_file(folder({"a.md": f"{above}\n- [ ] Bump the version\n- [ ] Tag it\n"}))
    assert [entry.kind for entry in stored()] == kinds
    assert ("Open goals" in memory.wake()) == ("goal" in kinds)


def test_headings_neither_hide_a_conflict_nor_make_one(folder, memory):
    note = "# Guide\n## Build\n- Node is pinned to 22.\n## Banned\n- Use npm\n- Use yarn\n"
    memory.import_file(folder({"a.md": note}))
    assert not any("conflicts_with" in row for row in memory.recall("banned")["results"])
    memory.learn("Node is pinned to 24.")
    newer, older = memory.recall("which Node is pinned")["results"]
    assert (older["newer"], older["conflicts_with"]) == (newer["entry_id"], [newer["entry_id"]])

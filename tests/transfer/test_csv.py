import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from carryover import CarryoverError

CLEAN = """\
content,kind,topic,date,author,tags,importance,status
"The café's port is 8080, not 80.",decision,api,2026-05-08,Zoë,"web, ports",4,active
"Two
lines",fact,db,2026-05-25,Ben,,,retracted
"""
SEMICOLONS = """\
content;kind;topic;date;author;tags;importance;status
The café's port is 8080, not 80.;decision;api;08.05.2026;Zoë;web, ports;4,0;active
"Two
lines";fact;db;25.05.2026;Ben;;;retracted
"""
SAVED_AS = {
    "a byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16 with no mark": CLEAN.encode("utf-16-be"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "CRLF": CLEAN.replace("\n", "\r\n").encode(),
    "blank lines": ("\n" + CLEAN.replace("active\n", "active\n\n,,,\n") + "\n").encode(),
    "a row of totals": f"{CLEAN}Total,,,,,,4,\n".encode(),
    "a code fence": f"```csv\n{CLEAN}```\n".encode(),
    "semicolons": SEMICOLONS.encode(),
    "a separator line": f"sep=;\n{SEMICOLONS}".encode(),
    "tabs": SEMICOLONS.replace(";", "\t").encode(),
    "a title": f"Notes, May 2026\nNotes\n\n{CLEAN}".encode(),
    "other case": CLEAN.replace("content,kind,topic,date", "Text, TYPE ,Subject,Created At")
    .replace("decision", "Decision")
    .replace("retracted", "RETRACTED")
    .encode(),
    "written dates": CLEAN.replace("2026-05-08", '"May 8, 2026"')
    .replace("2026-05-25", "25-May-26")
    .encode(),
    "US dates": CLEAN.replace("2026-05-08", "5/8/26").replace("2026-05-25", "5/25/26").encode(),
    "counted dates": CLEAN.replace("2026-05-08", "46150")
    .replace("2026-05-25", "1779667200")
    .encode(),
}


@pytest.fixture
def table(tmp_path):
    def write(content):
        (tmp_path / "t.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / "t.csv"

    return write


@pytest.mark.parametrize("saved", [CLEAN.encode(), *SAVED_AS.values()], ids=["clean", *SAVED_AS])
def test_a_table_reads_the_same_however_it_was_saved(table, memory, stored, topics, saved):
    reply, named = memory.import_file(table(saved)), topics()
    assert "warnings" not in reply
    assert [(e.content, e.kind, named[e.topic].name, str(e.at.date())) for e in stored()] == [
        ("The café's port is 8080, not 80.", "decision", "api", "2026-05-08"),
        ("Two\nlines", "fact", "db", "2026-05-25"),
    ]
    assert [(e.by, e.tags, e.importance, e.status) for e in stored()] == [
        ("Zoë", ("web", "ports"), 4, "active"),
        ("Ben", (), 3, "retracted"),
    ]


def test_nothing_in_a_row_is_lost_without_a_word(table, imported, stored):
    rows = "text,date,type,ticket\nOne.,soon,musing,T-1\n,2026-01-01,,\nTwo, three,,,T-2\n"
    reply = imported(table(rows), "csv")
    assert [skip["where"] for skip in reply["skips"]] == ["line 3", "line 4"]
    assert [warning["where"] for warning in reply["warnings"]] == ["line 2", "line 2"]
    assert stored()[0].metadata == {"ticket": "T-1", "at": "soon", "kind": "musing"}


@pytest.mark.parametrize(
    ("content", "named"),
    [
        ("content,date\nOne.,03/04/2026\n", "line 2.*03/04/2026.*--date-order"),
        ("content,date\nA,13/04/2026\nB,04/13/2026\nC,03/04/2026\n", "line 4.*--date-order"),
        ("", "is empty"),
        ("a,b\n1,2\n", "no header with a column for the text"),
        ('content\nOne.\n"Two.\nThree.\n', "line 3.*quote"),
        ('content,by\n"One.,Ana\nTwo.,Ben\n"Three, too.",Cy\n', "line 2.*quote"),
        ('content,by\nOne.,Ana\nTwo.,"Ben', "line 3.*quote"),
        ("id,sort,detail\n1,note,Port 80.\n2,bug,Slow.\n", "columns are: id,sort,detail"),
        ("id;sort\n1;bug\n2;note\n", "columns are: id;sort"),
        (b"PK\3\4" + bytes(200), "not a text file"),
    ],
)
def test_what_is_ambiguous_is_refused_with_its_cause(table, memory, stored, content, named):
    with pytest.raises(CarryoverError, match=named):
        memory.import_file(table(content))
    assert stored() == []


def test_the_order_of_dates_can_be_given(cli, stored):
    cli("import", "-", "--date-order", "dmy", input="content,date\nOne.,03/04/2026\n")
    assert str(stored()[0].at.date()) == "2026-04-03"


def test_two_stray_quotes_that_make_a_valid_cell_are_warned_of(table, memory):
    reply = memory.import_file(table('content,by\n"One.,Ana\nIt is 5",Ben\n'))
    assert [warning["where"] for warning in reply["warnings"]] == ["line 2"]


@settings(max_examples=40)
@given(st.text(alphabet=',;"\n\r\t 01/.-%ae\x00\x1a'))
def test_any_rows_are_read_or_refused(table, memory, rows):
    path = table(f"content,date,importance,tags,metadata\nFirst.\n{rows}")
    try:
        outcome = memory.import_file(path, dry_run=True)["created"]
    except CarryoverError as error:
        outcome = "line" in str(error) or "not a text file" in str(error)
    assert outcome >= 1

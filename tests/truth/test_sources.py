import pytest

from carryover.model.errors import InvalidInput
from tests.support.git import git, new_repository
from tests.truth.rows import files_holding, save, whole

HEAD = "import os\n\n"
CITED = "def connect():\n    if os.name:\n        return Pool(size=20)\n"
TAIL = "\ndef close():\n    return None\n"


@pytest.fixture
def source(project):
    new_repository(project)
    (project / "src").mkdir()
    (project / "src" / "db.py").write_text(HEAD + CITED + TAIL)
    (project / "src" / "twin.py").write_text(CITED)
    git(project, "add", ".")
    git(project, "commit", "-m", "Add the pool")
    return project / "src" / "db.py"


@pytest.fixture
def entry(memory, source):
    return save(memory, "Connections are pooled.", sources=["src/db.py#L3-5"])


def verdict(memory):
    reply = memory.recall("pooled")
    [row] = reply["results"] + reply.get("possibly_stale", [])
    return row.get("reason") or row.get("sources_moved_to") or "intact"


@pytest.mark.parametrize(
    "text",
    [
        HEAD + CITED + TAIL,
        "# A new first line\n" * 9 + HEAD + CITED,
        TAIL + CITED,
        "\ufeff" + (HEAD + CITED).replace("\n", "  \r\n"),
        HEAD + CITED.replace("    ", "\t").replace(":\n", ":\n\n"),
        "class Db:\n" + "".join(f"    {line}\n" for line in CITED.splitlines()),
    ],
    ids=["untouched", "pushed down", "reordered", "saved on Windows", "reformatted", "indented"],
)
def test_lines_that_only_moved_still_count(memory, source, entry, text):
    source.write_bytes(text.encode())
    assert verdict(memory) == "intact"


@pytest.mark.parametrize(
    "text",
    [HEAD + CITED.replace("20", "50"), HEAD + TAIL, CITED.replace("        return", "    return")],
    ids=["edited", "removed", "dedented"],
)
def test_changed_lines_make_an_entry_stale_though_another_file_has_the_like(
    memory, source, entry, text
):
    source.write_text(text)
    (source.parent / "twin.py").write_text(CITED + TAIL)
    assert verdict(memory) == "source_changed"
    assert "src/db.py#L3-5" in memory.recall("pooled")["possibly_stale"][0]["next_step"]
    source.write_text(HEAD + CITED)
    assert verdict(memory) == "intact"


def test_a_deleted_file_makes_an_entry_stale(memory, source, entry):
    source.unlink()
    assert "is gone" in memory.recall("pooled")["possibly_stale"][0]["next_step"]


@pytest.mark.parametrize("committed", [False, True])
def test_a_renamed_file_is_followed_until_its_lines_change(
    memory, project, source, entry, committed
):
    renamed = source.rename(project / "data base.py")
    if committed:
        git(project, "add", "-A")
        git(project, "commit", "-m", "Rename")
    assert verdict(memory) == ["data base.py"]
    renamed.write_text(CITED.replace("20", "50"))
    assert verdict(memory) == "source_changed"


@pytest.mark.parametrize("staged", [False, True])
def test_lines_moved_to_another_file_are_followed(memory, project, source, entry, staged):
    source.write_text(HEAD + TAIL)
    assert verdict(memory) == "source_changed"
    (project / "new").mkdir()
    (project / "new" / "pool.py").write_text("# Pools\n" + CITED)
    if staged:
        git(project, "add", "-A")
    assert verdict(memory) == ["new/pool.py"]


def test_a_rename_is_followed_without_git(memory, project):
    (project / "notes.txt").write_text("Pool everything.\n")
    memory.learn("Connections are pooled.", sources="notes.txt")
    (project / "notes.txt").rename(project / "advice.txt")
    assert verdict(memory) == ["advice.txt"]
    (project / "advice.txt").write_text("Pool everything.\nExcept this.\n")
    assert verdict(memory) == "source_changed"


def test_an_identical_line_elsewhere_in_the_file_does_not_stand_in(memory, project):
    text = "[web]\npooled = true\n[jobs]\npooled = true\n"
    (project / "app.ini").write_text(text)
    memory.learn("Jobs are pooled.", sources=["app.ini:4"])
    (project / "app.ini").write_text(text.replace("true", "false", 1))
    assert verdict(memory) == "intact"
    (project / "app.ini").write_text(text.removesuffix("true\n") + "false\n")
    assert verdict(memory) == "source_changed"


def test_verifying_accepts_the_lines_as_they_now_read(memory, source, entry):
    source.write_text(HEAD + CITED.replace("20", "50"))
    memory.revise("verify", entries=[entry])
    assert verdict(memory) == "intact"
    source.write_text(HEAD + CITED)
    assert verdict(memory) == "source_changed"


@pytest.mark.parametrize(
    "reference", ["../user/notes.txt", "{}", "file://{}", "link#L1", "~/notes"]
)
def test_a_path_cannot_reach_outside_the_project(memory, project, user_home, reference):
    outside = user_home / "notes.txt"
    outside.write_text("Private.\n")
    (project / "link").symlink_to(outside)
    with pytest.raises(InvalidInput, match=r"sources: .* outside the project"):
        memory.learn("Connections are pooled.", sources=[reference.format(outside)])
    assert memory.inspect("status")["entries"] == 0


def test_a_source_that_cannot_be_read_is_kept_and_reported(memory, source):
    cited = ["src/typo.py", "src/db.py#L900", "https://example.com/pools"]
    assert memory.learn("Connections are pooled.", sources=cited)["sources_unchecked"] == cited[:2]
    assert memory.recall("pooled")["results"][0]["sources"] == cited


def test_a_remote_server_reports_sources_as_unchecked(memory, source, entry):
    source.unlink()
    remote = memory.for_caller(remote=True, project="shop")
    assert remote.recall("pooled")["results"][0]["sources_unchecked"] == ["src/db.py#L3-5"]


def test_the_cited_text_itself_is_not_stored(entry, home):
    assert files_holding(home, "size=20") == []


@pytest.mark.parametrize("reference", ["db.py#L3-5", "../src/db.py#L3-5", "src/db.py#L3-5"])
def test_a_path_may_start_from_the_subfolder_that_one_is_in(memory, source, reference):
    inside = memory.for_caller(folder=source.parent)
    save(inside, "Connections are pooled.", sources=[reference])
    source.write_text(HEAD)
    assert verdict(memory) == "source_changed"


def test_a_path_with_a_leading_dot_starts_from_the_subfolder(memory, project, source):
    (project / "db.py").write_text("Another file.\n")
    inside = memory.for_caller(folder=source.parent)
    assert whole(memory, save(inside, "Pooled.", sources=["./db.py"]))["sources"] == ["src/db.py"]


@pytest.mark.parametrize("copy", ["db.py.orig", "db.py~", "db_old.py"])
def test_a_copy_left_beside_the_file_does_not_hide_a_change(memory, source, entry, copy):
    (source.parent / copy).write_bytes(source.read_bytes())
    source.write_text(HEAD + CITED.replace("20", "50"))
    assert verdict(memory) == "source_changed"


@pytest.mark.parametrize(
    ("edited", "lines"),
    [
        (CITED.replace("20", "50"), "L12-14"),
        (CITED.replace("connect", "open_pool"), "L12-14"),
        (CITED.replace(":\n ", ":\n    log()\n ", 1), "L12-15"),
    ],
)
def test_verifying_follows_lines_that_changed_and_shifted(memory, source, entry, edited, lines):
    above = "# A new first line\n" * 9 + HEAD
    source.write_text(above + edited + TAIL)
    memory.revise("verify", entries=[entry])
    assert whole(memory, entry)["sources"] == [f"src/db.py#{lines}"]
    source.write_text(above + edited.replace("Pool", "Queue") + TAIL)
    assert verdict(memory) == "source_changed"


def test_a_rename_that_only_lengthens_the_name_is_followed(memory, source, entry):
    source.rename(source.with_suffix(".pyx"))
    assert verdict(memory) == ["src/db.pyx"]

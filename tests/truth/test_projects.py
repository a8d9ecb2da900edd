import json

import pytest

from carryover.model.errors import InvalidInput, ProjectOff
from tests.support.git import new_repository
from tests.truth.rows import files_holding, save, texts

MARKER = "zyxquokka"


@pytest.fixture
def blog(open_memory, tmp_path):
    (tmp_path / "blog").mkdir()
    return open_memory(folder=tmp_path / "blog")


def switch(memory, mode, path=None):
    return memory.projects.set_mode(mode, path and str(path))


@pytest.mark.parametrize("isolated", ["before", "after"])
def test_nothing_of_an_isolated_project_shows_from_another(memory, blog, isolated):
    shared = save(blog, "Prefers short names.", kind="preference", topic="style")
    if isolated == "before":
        switch(memory, "isolated")
        memory.learn("Prefers short names.", kind="preference", rationale=MARKER)
    fact = f"The code name is {MARKER}."
    secret = save(memory, fact, topic=MARKER)
    memory.learn(f"Prefers {MARKER} names.", kind="preference", topic=f"{MARKER} style")
    memory.link(secret, shared, note=MARKER)
    memory.link(MARKER, "style")
    memory.link(f"{MARKER} style", "style", note=MARKER)
    memory.checkpoint(f"Chose {MARKER}.", memories=[{"content": f"Ship {MARKER}.", "kind": "goal"}])
    switch(memory, "isolated")

    replies = [blog.wake(), blog.recall("code name names ship chose", scope="all", limit=50)]
    replies += [blog.inspect(view) for view in ("status", "topics", "sessions", "recent", "graph")]
    replies += [blog.inspect(view, entries=[shared]) for view in ("entries", "history", "graph")]
    replies += [blog.learn("The code name is heron."), blog.checkpoint("Done.", memories=[fact])]
    assert MARKER not in json.dumps(replies)
    assert "promotion_candidates" not in replies[-1]
    for verb, options in (
        ("inspect", {"view": "entries"}),
        ("revise", {"action": "pin"}),
        ("forget", {}),
    ):
        with pytest.raises(InvalidInput, match="no entry"):
            blog.call(verb, {"entries": [secret], **options})
    assert fact in texts(memory.recall(MARKER))


def test_an_isolated_project_cannot_write_into_what_others_see(memory, blog):
    shared = save(blog, "Prefers short names.", kind="preference")
    switch(memory, "isolated")
    with pytest.raises(InvalidInput, match="isolated"):
        memory.revise("edit", entries=[shared], content=MARKER)
    with pytest.raises(InvalidInput, match="isolated"):
        memory.revise("move", entries=[save(memory, MARKER)], scope="global")


def test_a_project_that_is_off_stores_nothing_and_can_still_forget(memory, home, cli):
    entry = save(memory, "From before.", topic="notes")
    cli("project", "off")
    for verb, arguments in (
        ("learn", {"content": MARKER, "scope": "global"}),
        ("checkpoint", {"summary": MARKER}),
        ("revise", {"action": "edit", "entries": [entry], "content": MARKER}),
        ("revise", {"action": "retract", "entries": [entry], "note": MARKER}),
        ("revise", {"action": "rename", "topic": "notes", "to": MARKER}),
    ):
        with pytest.raises(ProjectOff, match="project on"):
            memory.call(verb, arguments)
    assert files_holding(home, MARKER) == []
    assert memory.forget([entry])["removed"] == 1
    cli("project", "on")
    assert memory.learn(MARKER)["action"] == "created"


def test_a_folders_setting_covers_old_and_new_projects_below_it(memory, open_memory, tmp_path):
    clients = tmp_path / "clients"
    for name in ("old", "new", "open"):
        (clients / name).mkdir(parents=True)
    open_memory(folder=clients / "old").learn("The old code name.")
    switch(memory, "isolated", clients)
    switch(memory, "on", clients / "open")
    for name in ("new", "open"):
        open_memory(folder=clients / name).learn(f"The {name} code name.")
    assert texts(memory.recall("code name", scope="all")) == ["The open code name."]
    switch(memory, "on", clients)
    assert len(texts(memory.recall("code name", scope="all"))) == 3


def test_an_unknown_project_is_not_created_by_a_setting(memory):
    with pytest.raises(InvalidInput, match="neither a folder nor a project"):
        switch(memory, "off", "shpo")


def test_merged_projects_are_one_from_either_folder(memory, blog, cli):
    memory.learn("Deploys run at noon.", topic="deploy")
    blog.checkpoint("Wrote up.", memories=[{"content": "Deploys need a tag.", "topic": "Deploy"}])
    assert json.loads(cli("project", "merge", "blog", "shop", "--json").stdout)["moved"] == 2
    for side in (memory, blog):
        assert len(texts(side.recall("deploys", scope="project", topics=["deploy"]))) == 2
        assert "Wrote up." in side.wake()
    [project] = json.loads(cli("project", "list", "--json").stdout)["projects"]
    assert (project["name"], project["entries"]) == ("shop", 3)


def test_merging_keeps_the_stricter_mode(memory, blog):
    memory.learn("One.")
    blog.learn("Two.")
    switch(blog, "isolated")
    memory.projects.merge("blog", "shop")
    assert [row["mode"] for row in memory.projects.all()["projects"]] == ["isolated"]


def test_a_mode_set_before_anything_is_stored_reaches_other_clones(open_memory, tmp_path):
    first, second = tmp_path / "first", tmp_path / "second"
    for clone in (first, second):
        clone.mkdir()
        new_repository(clone, "https://example.com/acme/vault.git")
    switch(open_memory(folder=first), "off")
    with pytest.raises(ProjectOff):
        open_memory(folder=second).learn(MARKER)


def test_a_topics_name_does_not_reach_into_another_project(memory, blog):
    blog.learn("The blog runs on SQLite.", topic="database")
    theirs = blog.inspect("topic", topic="database")["topic_id"]
    with pytest.raises(InvalidInput, match=theirs):
        memory.inspect("topic", topic="database")
    assert memory.inspect("topic", topic=theirs)["size"] == 1

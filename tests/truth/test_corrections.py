from datetime import timedelta

import pytest

from carryover.model.errors import InvalidInput
from tests.truth.rows import save, texts, whole


def test_an_aged_fact_is_set_apart_with_what_to_check(memory, clock):
    memory.learn("The API listens on port 8080.")
    memory.learn("The API is documented in the wiki.")
    clock.advance(days=91)
    reply = memory.recall("API port")
    assert next(iter(reply)) == "stale_warning"
    assert texts(reply) == ["The API is documented in the wiki."]
    [row] = reply["possibly_stale"]
    assert (row["rank"], reply["results"][0]["rank"]) == (1, 2)
    assert row["last_known"] == "The API listens on port 8080."
    assert "content" not in row
    assert (row["reason"], row["age_days"], row["shelf_life"]) == ("age", 91, "volatile")
    assert row["shelf_inferred"]
    assert "port" in row["next_step"]


def test_verifying_renews_an_entry_without_making_it_new_and_repeating_does_not(memory, clock):
    entry = save(memory, "The API listens on port 8080.")
    clock.advance(days=100)
    assert "verify" in memory.learn("The API listens on port 8080.")["hint"]
    assert texts(memory.recall("port")) == []
    memory.revise("verify", entries=[entry])
    assert texts(memory.recall("port")) == ["The API listens on port 8080."]
    assert texts(memory.recall("port", since="7d")) == []


def test_the_briefing_marks_a_stale_entry(memory, clock):
    memory.learn("Never deploy on Fridays.", kind="constraint", shelf_life="volatile")
    assert "stale" not in memory.wake()
    clock.advance(days=95)
    assert "possibly stale: unchecked for 95 days" in memory.wake()


def test_a_restatement_is_folded_and_confirms_once_a_session(memory, open_memory):
    first = save(memory, "Pydantic validates all request bodies.")
    other = open_memory()
    for _ in range(2):
        reply = other.learn("All request bodies are validated by Pydantic.", tags=["schema"])
        assert (reply["entry_id"], reply["action"]) == (first, "duplicate")
    done = open_memory().checkpoint("Done.", memories=["Pydantic validates all the request bodies"])
    assert done["duplicates"] == 1
    assert (whole(memory, first)["confirmations"], whole(memory, first)["tags"]) == (2, ["schema"])


def test_a_repeat_in_another_channel_is_kept(memory):
    memory.learn("Standup is at nine.", channel="team")
    assert memory.learn("Standup is at nine.", channel="family")["action"] == "created"


@pytest.mark.parametrize(
    ("old", "new"),
    [("pool size is 20", "pool size is 200"), ("retry on 429", "never retry on 429")],
)
def test_a_changed_number_or_a_negation_is_stored_and_reported(memory, old, new):
    first, reply = save(memory, old), memory.learn(new)
    assert reply["action"] == "created"
    assert reply["similar"] == [{"entry_id": first, "content": old, "conflict": True}]
    newer, older = memory.recall(old)["results"]
    assert (newer["content"], newer["conflicts_with"]) == (new, [first])
    assert (older["content"], older["conflicts_with"]) == (old, [reply["entry_id"]])


def test_a_correction_leads_even_when_only_the_old_fact_matches(memory):
    memory.learn("CI runs on Jenkins")
    memory.learn("CI moved to Buildkite")
    for query in ("where does CI run", "Jenkins"):
        reply = memory.recall(query)
        assert texts(reply) == ["CI moved to Buildkite", "CI runs on Jenkins"]
        assert ["history" in row.get("caution", "") for row in reply["results"]] == [False, True]


def test_a_backdated_statement_is_not_taken_for_the_correction(memory):
    memory.learn("The pool size is 50.")
    memory.learn("The pool size is 20.", at="7d")
    assert texts(memory.recall("pool size 20"))[0] == "The pool size is 50."


@pytest.mark.parametrize("way", ["retract", "supersede", "edit", "verify"])
def test_a_conflict_ends_when_someone_settles_it(memory, way):
    old, new = save(memory, "The pool size is 20."), save(memory, "The pool size is 50.")
    how = {
        "retract": {"entries": [old]},
        "supersede": {"entries": [old], "to": new},
        "edit": {"entries": [old], "content": "The old pool leaked connections."},
        "verify": {"entries": [old, new]},
    }
    memory.revise(way, **how[way])
    assert [row for row in memory.recall("pool size")["results"] if "conflicts_with" in row] == []


def conflicts(memory):
    rows = memory.recall("pool size, deploys")["results"]
    return {row["entry_id"] for row in rows if "conflicts_with" in row}


def test_checking_or_rewording_each_entry_alone_leaves_a_conflict_open(memory):
    old, new = save(memory, "The pool size is 20."), save(memory, "The pool size is 50.")
    memory.revise("edit", entries=new, content="The pool size is 60.")
    for entry in (old, new):
        memory.revise("verify", entries=entry)
        assert conflicts(memory) == {old, new}


def test_a_restored_entry_is_in_conflict_with_whatever_now_has_its_place(memory):
    first, second = save(memory, "Deploys go through Jenkins."), save(memory, "Deploys are manual.")
    memory.revise("supersede", entries=first, to=second)
    third = memory.revise("supersede", entries=second, content="Deploys use Buildkite.")["entry_id"]
    assert memory.revise("restore", entries=first)["changed"][0]["conflicts_with"] == [third]
    assert conflicts(memory) == {first, third}


def test_a_restored_entry_is_compared_with_what_was_saved_meanwhile(memory):
    old = save(memory, "The pool size is 20.")
    memory.revise("retract", entries=old)
    new = save(memory, "The pool size is 50.")
    memory.revise("restore", entries=old)
    assert conflicts(memory) == {old, new}


def test_superseding_overturns_a_ruling_that_both_hold(memory):
    old, new = save(memory, "The pool size is 20."), save(memory, "The pool size is 50.")
    memory.revise("verify", entries=[old, new])
    memory.revise("supersede", entries=old, to=new)
    memory.revise("restore", entries=old)
    assert conflicts(memory) == {old, new}


@pytest.mark.parametrize("way", ["content", "to", "learn"])
def test_a_pin_moves_to_the_successor(memory, way):
    old, text = save(memory, "The pool size is 20."), "The pool size is 50."
    memory.revise("pin", entries=old)
    if way == "learn":
        memory.learn(text, supersedes=old)
    else:
        given = {"content": text} if way == "content" else {"to": save(memory, text)}
        memory.revise("supersede", entries=old, **given)
    assert f"## Pinned\n- {text}" in memory.wake()


def test_a_successor_has_the_old_details_unless_others_are_given(memory, project):
    (project / "db.py").write_text("POOL = 20\n")
    details = {"title": "Pool", "rationale": "Memory is short.", "sources": ["db.py#L1"]}
    old = save(memory, "The pool size is 20.", **details)
    (project / "db.py").write_text("POOL = 50\n")
    new = memory.revise("supersede", entries=old, content="The pool size is 50.")["entry_id"]
    assert details.items() <= whole(memory, new).items()
    assert texts(memory.recall("pool size")) == ["The pool size is 50."]

    (project / "db.py").write_text("POOL = 70\n")
    assert texts(memory.recall("pool size"), "possibly_stale") == ["The pool size is 50."]
    last = memory.revise("supersede", entries=new, content="No pool.", title="", sources=[])
    assert details.keys() & whole(memory, last["entry_id"]).keys() == {"rationale"}


@pytest.mark.parametrize("action", ["edit", "supersede"])
def test_the_same_words_again_change_nothing(memory, cli, action):
    entry = save(memory, "The pool size is 20.")
    assert (
        "Nothing changed"
        in cli("revise", action, entry, "--content", "The pool size is 20.").stdout
    )
    assert len(memory.inspect("history", entries=entry)["versions"]) == 1


def test_a_lesson_that_was_made_global_outlasts_its_project(memory, open_memory):
    entry = save(memory, "Run each migration in a transaction.")
    memory.revise("move", entries=entry, scope="global")
    memory.revise("supersede", entries=entry, content="Run each migration in one transaction only.")
    memory.projects.set_mode("isolated", "shop")
    found = open_memory(project="blog").recall("migration")
    assert texts(found) == ["Run each migration in one transaction only."]


def test_as_of_answers_with_what_held_then(memory, clock):
    entry = save(memory, "Releases ship on Monday.")
    first = clock()
    memory.revise("edit", entries=[entry], content="Releases ship on Tuesday.", note="typo")
    second = clock()
    memory.revise("supersede", entries=[entry], content="Releases ship daily.")
    assert texts(memory.recall("releases", as_of=first)) == ["Releases ship on Monday."]
    assert texts(memory.recall("releases", as_of=second)) == ["Releases ship on Tuesday."]
    assert texts(memory.recall("releases")) == ["Releases ship daily."]
    versions = memory.inspect("history", entries=[entry])["versions"]
    assert [(v["action"], v.get("note")) for v in versions] == [
        ("created", None),
        ("edited", "typo"),
        ("superseded", None),
    ]


def test_intent_separates_records_of_the_past_from_current_claims(memory):
    record, claim = "On 2024-03-02 the database failed over.", "The database has two replicas."
    memory.learn(record)
    memory.learn(claim)
    current = memory.recall("database", intent="current")
    assert (texts(current), texts(current, "historical_matches")) == ([claim], [record])
    history = memory.recall("database", intent="history")
    assert (texts(history), history["excluded_nonhistorical"]) == ([record], 1)
    assert len(texts(memory.recall("database"))) == 2


def test_a_second_note_with_the_same_title_or_key_loses_nothing(memory):
    memory.learn("Adds search.", title="Release notes")
    memory.learn("Fixes login.", title="Release notes")
    assert len(texts(memory.recall("release notes"))) == 2
    entry = save(memory, "Two services.", kind="map", topic="system")
    assert memory.learn("Three services.", kind="map", topic="system")["entry_id"] == entry
    history = memory.inspect("history", entries=[entry])
    assert texts(history, "versions") == ["Two services.", "Three services."]


def test_retiring_and_pinning_can_be_undone(memory):
    entry = save(memory, "The cache is shared.")
    memory.revise("pin", entries=[entry])
    assert "The cache is shared." in memory.wake()
    memory.revise("retract", entries=[entry])
    assert texts(memory.recall("cache")) == []
    memory.revise("restore", entries=[entry])
    memory.revise("unpin", entries=[entry])
    assert texts(memory.recall("cache")) == ["The cache is shared."]
    assert "The cache is shared." not in memory.wake()
    assert memory.revise("unpin", entries=[entry])["unchanged"] == [entry]


def test_a_goal_falls_due_and_is_done(memory, clock):
    goal = save(memory, "Ship the importer.", kind="goal", due="tomorrow")
    clock.advance(days=3)
    assert "overdue" in memory.wake()
    assert memory.revise("done", entries=[goal])["changed"][0]["status"] == "done"
    assert "importer" not in memory.wake()


@pytest.mark.parametrize(("due", "days"), [("7d", 7), ("in 3 days", 3), ("next week", 7)])
def test_a_span_in_due_counts_forward(memory, clock, due, days):
    goal = memory.learn("Ship the importer.", kind="goal", due=due)["entry_id"]
    [row] = memory.inspect("entries", entries=[goal])["entries"]
    assert row["due"] == (clock.now + timedelta(days=days)).date().isoformat()


def test_asking_as_of_a_future_day_ages_nothing(memory):
    memory.learn("Redis listens on 6380.")
    assert memory.recall("redis", as_of="2999-01-01")["results"]


@pytest.mark.parametrize("text", ["Redis listens on 6380.", "Our React version is 18."])
def test_a_port_or_version_ages_quickly_however_it_is_put(memory, clock, text):
    memory.learn(text)
    clock.advance(days=100)
    assert memory.recall(text)["possibly_stale"][0]["shelf_life"] == "volatile"


def test_revised_text_is_redacted(memory):
    entry = save(memory, "The box needs a login.")
    for action in ("edit", "supersede"):
        reply = memory.revise(action, entries=[entry], content=f"To {action}: password=hunter22")
        assert reply["redacted"] == ["password"]
    assert texts(memory.recall("password")) == ["To supersede: password=[REDACTED: password]"]


@pytest.mark.parametrize(
    ("action", "options", "named"),
    [
        ("edit", {}, "content"),
        ("move", {}, "topic"),
        ("done", {}, "goal"),
        ("verify", {"content": "New text."}, "content"),
        ("retract", {"branch": "main"}, "entries"),
        ("retract", {"entries": []}, "entries"),
        ("supersede", {"content": "New text.", "to": "abcdef123456"}, "not both"),
        ("rename", {}, "topic"),
    ],
)
def test_a_wrong_revision_names_its_argument_and_changes_nothing(memory, action, options, named):
    entry = save(memory, "The cache is shared.")
    with pytest.raises(InvalidInput, match=named):
        memory.revise(action, **{"entries": [entry], **options})
    assert memory.inspect("history", entries=[entry])["total"] == 1


def test_one_unknown_id_stops_the_whole_revision(memory):
    entry = save(memory, "The cache is shared.")
    with pytest.raises(InvalidInput, match="no entry"):
        memory.revise("retract", entries=[entry, "abcdef123456"])
    assert whole(memory, entry)["status"] == "active"

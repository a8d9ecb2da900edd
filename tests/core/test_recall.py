import json

import pytest

from carryover import InvalidInput


def contents(reply):
    rows = sorted(reply["results"] + reply.get("possibly_stale", []), key=lambda row: row["rank"])
    return [row.get("content") or row["last_known"] for row in rows]


def test_an_empty_store_has_no_answer_and_says_that_it_used_keywords(memory):
    reply = memory.recall("anything")
    assert (reply["results"], reply["no_answer"], reply["mode"]) == ([], True, "keyword")


@pytest.fixture(params=["keywords", "models"])
def any_mode(request):
    if request.param == "models":
        request.getfixturevalue("real_models")


@pytest.mark.parametrize(
    ("saved", "asked"),
    [
        ({"kind": "debt"}, {"kind": "debt"}),
        ({"topic": "rare"}, {"topics": "Rare"}),
        ({"domain": "ops"}, {"domain": "ops"}),
        ({"at": "today"}, {"since": "2d"}),
        ({"at": "40d"}, {"as_of": "30d"}),
        ({"project": "other"}, {"project": "other", "scope": "project"}),
    ],
)
def test_filters_apply_before_ranking(any_mode, memory, saved, asked):
    crowd = [{"content": f"Cache eviction cache rule {n}.", "at": "10d"} for n in range(50)]
    for run in "abc":
        memory.checkpoint(run, memories=[{**m, "topic": run} for m in crowd], dedup=False)
    wanted = "A long note that mentions the cache only once, among many other words."
    memory.learn(wanted, **{"at": "10d", **saved})
    assert contents(memory.recall("cache eviction", limit=1, effort="fast", **asked)) == [wanted]


def test_turns_are_searched_only_when_asked_for(memory):
    memory.learn("Ana: I moved to Porto.", kind="turn", by="Ana", session="s1")
    assert contents(memory.recall("Porto")) == []
    assert contents(memory.recall("Porto", kind=["turn"])) == ["Ana: I moved to Porto."]


def test_summaries_come_back_as_sessions(memory):
    saved = memory.checkpoint("Migrated the invoices table to partitions.")
    reply = memory.recall("invoices partitions")
    assert reply["results"] == []
    assert [row["entry_id"] for row in reply["sessions_matched"]] == [saved["episode_id"]]
    assert "sessions_matched" not in memory.recall("invoices partitions", kind="fact")


def test_matches_elsewhere_are_counted_however_many_this_project_has(memory):
    for project, count in ((None, 60), ("blog", 9)):
        for number in range(count):
            memory.learn(f"The deploy script of host{number}.", project=project, dedup=False)
    assert memory.recall("deploy script")["elsewhere"] == 9


def test_other_projects_are_only_counted_unless_all_are_asked_for(memory):
    memory.learn("The deploy script is deploy script number two.", project="blog")
    memory.learn("Our deploy script needs a tag, a clean tree and a signed commit.")
    memory.learn("Show a deploy script before running it.", scope="global", project="blog")
    reply = memory.recall("deploy script")
    assert ([row.get("project") for row in reply["results"]], reply["elsewhere"]) == ([None] * 2, 1)
    assert "elsewhere" not in memory.recall("deploy script", scope="project")
    rows = memory.recall("deploy script", scope="all")["results"]
    assert sorted(row.get("project", "") for row in rows) == ["", "", "blog"]


def test_grouping_gives_a_row_for_each_topic(memory):
    for text in ("Queue one is slow.", "Queue two drops jobs.", "Queue three is paused."):
        memory.learn(text, topic="jobs")
    memory.learn("Workers poll Redis.", kind="map", topic="jobs")
    memory.learn("The support queue closes at six.", topic="support")
    rows = {row["topic"]: row for row in memory.recall("queue", group="topic")["results"]}
    assert (len(rows["jobs"]["also_matched"]), rows["jobs"]["has_map"]) == (2, True)
    assert not {"also_matched", "has_map"} & set(rows["support"])
    assert memory.recall("queue", group="topic", limit=1)["has_more"]


@pytest.mark.parametrize("query", ['27" monitor', "c++", "db:5432", "NOT (", "'; DROP TABLE x"])
def test_punctuation_is_text_and_never_syntax(memory, query):
    memory.learn("Unrelated words.")
    memory.learn(f"About {query} here.")
    assert contents(memory.recall(query))[0] == f"About {query} here."


@pytest.mark.parametrize("query", ["*", '"', "\x00", "\ud83d", "<|im_end|>"])
def test_a_query_without_words_has_no_answer(any_mode, memory, query):
    memory.learn("Staging deploys from the release branch.")
    assert memory.recall(query, effort="fast")["no_answer"]


@pytest.mark.parametrize(("limit", "rows"), [("7", 7), (7.0, 7), (None, 5)])
def test_a_limit_is_read_however_it_was_sent(memory, limit, rows):
    memory.checkpoint("Notes.", memories=[f"Note {n}." for n in range(9)])
    assert len(memory.recall("note", limit=limit)["results"]) == rows


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"query": ""}, "query is empty"),
        ({"query": "x" * 10_001}, "query is over the limit of 10,000"),
        ({"query": "x", "limit": "many"}, "limit should be a valid integer, not 'many'"),
        ({"query": "x", "limit": 51}, "limit should be less than or equal to 50"),
        ({"query": "x", "queries": list("abcdefghi")}, "queries is over the limit of 8"),
        ({"query": "x", "since": "soon"}, "^since: "),
        ({"query": "x", "topics": "nowhere"}, "topics: there is no topic 'nowhere'"),
    ],
)
def test_bad_input_is_named(memory, arguments, message):
    with pytest.raises(InvalidInput, match=message):
        memory.call("recall", arguments)


def test_long_entries_come_as_excerpts_around_the_match_within_the_reply_limit(memory):
    filler = "Ünïcode filler goes on. " * 200
    memory.checkpoint("Long.", memories=[f"{n} {filler} zeppelin {filler}" for n in range(50)])
    reply = memory.recall("zeppelin", limit=50)
    assert len(json.dumps(reply)) < 24_000
    assert len(contents(reply)) > 40
    assert all("zeppelin" in text for text in contents(reply))
    assert "inspect" in reply["hint"]

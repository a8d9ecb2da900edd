import pytest

from carryover.model.errors import InvalidInput
from tests.truth.rows import save, texts, whole

LESSON = "Redis evicts keys silently unless maxmemory-policy is set to noeviction."


@pytest.fixture
def topics(memory):
    return {
        name: save(memory, f"A note, {n}.", topic=name)
        for n, name in enumerate(["api", "db", "ui"])
    }


def links(memory, **options):
    rows = memory.inspect("graph", **options)["links"]
    return {(row["source"], row["target"]): (row["type"], row["strength"]) for row in rows}


def test_a_link_strengthens_with_use_fades_without_and_can_be_removed(memory, topics, clock):
    assert memory.link("api", "db", type="dependency")["strength"] == 0.5
    assert memory.link("db", "api")["strength"] == 0.6
    clock.advance(days=97)
    assert links(memory) == {("api", "db"): ("dependency", 0.3)}
    assert memory.inspect("topic", topic="db")["links"][0]["source"] == "api"
    assert memory.link("db", "api", remove=True)["action"] == "removed"
    assert links(memory) == {}


def test_entries_can_be_linked(memory, topics):
    memory.link(entries=[topics["api"], topics["ui"]], type="causal", strength=0.9)
    assert links(memory, entries=[topics["ui"]]) == {(topics["api"], topics["ui"]): ("causal", 0.9)}
    assert whole(memory, topics["api"])["links"][0]["target"] == topics["ui"]


@pytest.mark.parametrize("target", [None, "api", "nothing", "an entry"])
def test_a_link_needs_two_different_ends_of_one_sort(memory, topics, target):
    with pytest.raises(InvalidInput, match="target"):
        memory.link("api", topics["db"] if target == "an entry" else target)


def test_a_checkpoint_links_and_warms_the_topics_written_together(memory, open_memory, topics):
    memory.checkpoint("First.")
    memory.checkpoint("Second.")
    assert set(links(memory).values()) == {("temporal", 0.3)}
    memories = [{"content": f"More on {name}.", "topic": name} for name in ("api", "db")]
    open_memory().checkpoint("Later.", memories=memories)
    assert links(memory)["api", "db"] == ("temporal", 0.4)
    assert memory.inspect("topics")["topics"][-1]["name"] == "ui"


def test_a_renamed_topic_is_found_by_its_new_name_only(memory, topics):
    memory.revise("rename", topic="db", to="storage")
    assert texts(memory.recall("storage")) == ["A note, 1."]
    assert texts(memory.recall("db")) == []
    with pytest.raises(InvalidInput, match="Merge"):
        memory.revise("rename", topic="api", to="Storage")


def test_merging_topics_keeps_entries_links_and_the_newest_map(memory, topics):
    memory.learn("Old overview.", kind="map", topic="api")
    memory.learn("New overview.", kind="map", topic="db")
    memory.link("db", "ui")
    assert memory.revise("merge", topic="db", to="api")["moved"] == 2
    merged = memory.inspect("topic", topic="api")
    assert (merged["size"], merged["map"]["content"]) == (3, "New overview.")
    assert list(links(memory)) == [("api", "ui")]
    assert memory.inspect("topics")["total"] == 2


def test_an_entry_moves_and_a_topic_is_described(memory, topics):
    memory.revise("move", entries=[topics["ui"]], topic="design")
    memory.revise("edit", topic="design", content="How it looks.", domain="front end")
    topic = memory.inspect("topic", topic="design")
    assert (topic["summary"], texts(topic, "entries")) == ("How it looks.", ["A note, 2."])


def test_a_lesson_of_two_projects_is_suggested_and_not_moved(memory, open_memory):
    first = save(open_memory(project="blog"), LESSON, kind="error", topic="redis")
    open_memory(project="blog").learn("The pool size is 20.")
    reworded = LESSON.replace("silently", "quite silently")
    memories = [{"content": reworded, "kind": "error"}, "The pool size is 30."]
    reply = memory.checkpoint("Fixed the cache.", memories=memories)
    [candidate] = reply["promotion_candidates"]
    assert set(candidate["entry_ids"]) == {first, reply["results"][0]["entry_id"]}
    assert candidate["projects"] == ["blog", "shop"]
    assert candidate["suggested_target"] == {"scope": "global", "topic": "redis", "exists": False}
    assert whole(memory, first)["scope"] == "project"
    assert memory.checkpoint("Fixed the cache.", memories=memories) == reply

    memory.revise("move", entries=[first], topic="redis", scope="global")
    assert "promotion_candidates" not in memory.checkpoint("Promoted it.")
    assert texts(open_memory(project="third").recall("redis", scope="project")) == [LESSON]


def test_the_past_of_a_merged_topic_is_found_under_the_one_that_took_it(memory, clock):
    save(memory, "Releases ship on Monday.", topic="shipping")
    save(memory, "Releases are tagged.", topic="releases")
    then = clock()
    memory.revise("merge", topic="shipping", to="releases")
    assert len(texts(memory.recall("releases", topics=["releases"], as_of=then))) == 2

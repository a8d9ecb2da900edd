"""The published contract of `crbro_consolidate`."""

import pytest

from tests.support.server import ToolFailed

LESSON = "Run the Docker build with a clean cache whenever the base image has been changed."


def learn(agent, topic, content, type="fact", **options):
    return agent("crbro_learn", type=type, topic=topic, content=content, **options)["neuron_id"]


def test_it_declares_the_published_arguments_and_annotations(agent):
    assert agent.arguments_of("crbro_consolidate") == ({"summary", "topics_touched"}, {"summary"})
    tool = agent.tools["crbro_consolidate"]
    hints = tool.annotations
    assert (hints.read_only_hint, hints.destructive_hint) == (False, False)
    assert (hints.idempotent_hint, hints.open_world_hint) == (True, True)
    assert (tool.title, tool.output_schema) == ("Consolidate the session", None)
    with pytest.raises(ToolFailed, match="summary is required"):
        agent("crbro_consolidate")


def test_it_logs_links_and_warms_what_the_session_used(agent, connect, clock):
    read = learn(connect(), "Hosting", "The site is on a rented server.")
    shop = learn(agent, "Shop", "Orders are kept for ten years.")
    learn(agent, "Shop", "Prices include tax.", "decision")
    billing = learn(agent, "Billing", "Invoices go out on Mondays.")

    def neurons():
        return {n["id"]: n for n in agent("crbro_inspect", view="neurons")["neurons"]["neurons"]}

    before = neurons()
    summary, log = (
        "Settled pricing. Refunds are still open.",
        f"session_{clock().astimezone().date()}",
    )
    reply = agent("crbro_consolidate", summary=summary, topics_touched=[read, "project_gone"])

    assert sorted(reply.pop("topics_logged")) == [billing, read, shop]
    assert reply == {
        "session_id": log, "session_logged": True, "facts_saved": 2, "decisions_saved": 1,
        "topics_touched": 2, "topics_unknown": ["project_gone"], "total_neurons": 3,
        "synapses_updated": 1, "total_synapses": 1, "redacted": [], "summary_chars": len(summary),
        "message": reply["message"],
    }  # fmt: skip
    assert all(after["heat"] > before[key]["heat"] for key, after in neurons().items())
    [link] = agent("crbro_inspect", view="neuron", neuron=shop)["neuron"]["connections"]
    assert (link["target_id"], link["type"], link["strength"]) == (billing, "temporal", 0.3)

    boot = connect()("crbro_boot")
    [logged] = boot["recent_sessions"]
    assert boot["last_session"] == boot["active_context"]["last_session"] == log
    assert (logged["summary"], read in logged["topics_touched"]) == (summary, True)
    assert agent("crbro_recall", query="refunds")["sessions_matched"][0]["session_id"] == log


def test_a_repeat_changes_nothing_and_a_later_summary_counts_only_what_is_new(agent):
    learn(agent, "Shop", "Orders are kept for ten years.")
    learn(agent, "Billing", "Invoices go out on Mondays.")
    first = agent("crbro_consolidate", summary="Morning.")
    graph = agent("inspect", view="graph")
    assert agent("crbro_consolidate", summary="Morning.") == first
    assert agent("inspect", view="graph") == graph

    learn(agent, "Shop", "Baskets expire in a week.")
    later = agent("crbro_consolidate", summary="Afternoon.")
    assert (later["facts_saved"], later["topics_touched"]) == (1, 1)
    [log] = agent("crbro_inspect", view="sessions")["sessions"]["sessions"]
    assert log["summary"] == "Morning.\n---\nAfternoon."


def test_the_summary_is_kept_whole_but_for_credentials(agent):
    token, story = "ghp_" + "a1B2" * 9, "Then more happened. " * 500
    reply = agent("crbro_consolidate", summary=f"Rotated {token} today. {story}")
    logs = agent("crbro_inspect", view="sessions", session=reply["session_id"])["sessions"]
    kept = logs["sessions"][0]["summary"]
    assert (reply["redacted"], reply["summary_chars"]) == (["GitHub token"], len(kept))
    assert kept == f"Rotated [REDACTED: GitHub token] today. {story}"


def test_an_own_lesson_of_two_projects_is_offered_until_it_is_promoted(agent, store_entry):
    learn(agent, "Shop", LESSON, "pattern")
    store_entry(LESSON, "Wiki", "pattern", origin="team:web", channel="team")
    store_entry(LESSON, "Forum", "pattern", origin="captured", channel="mined")
    assert "promotion_candidates" not in agent("crbro_consolidate", summary="One.")

    learn(agent, "Blog", LESSON, "pattern")
    [candidate] = agent("crbro_consolidate", summary="Two.")["promotion_candidates"]
    assert (candidate["kind"], candidate["text"]) == ("pattern", LESSON)
    assert sorted(candidate["neurons"]) == ["project_blog", "project_shop"]
    target = {"neuron_id": "tech_docker", "topic": "Docker", "exists": False}
    assert (candidate["suggested_target"], len(candidate["entry_ids"])) == (target, 2)
    assert agent("crbro_recall", query="clean cache")["matched_neurons"] == 4

    learn(agent, "Docker", LESSON, "pattern")
    again = agent("crbro_consolidate", summary="Three.", topics_touched=["project_shop"])
    assert "promotion_candidates" not in again


def test_a_large_neuron_with_no_summary_is_pointed_out(agent):
    for number in range(25):
        learn(agent, "Shop", f"Aisle {number} is stocked.")
    reply = agent("crbro_consolidate", summary="Stocked.")
    assert reply["missing_summaries"] == [{"neuron_id": "project_shop", "entries": 25}]

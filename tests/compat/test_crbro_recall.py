"""The published contract of `crbro_recall`."""

import json

import pytest

from tests.support.server import ToolFailed


@pytest.fixture
def recall(agent):
    return lambda query, **options: agent("crbro_recall", query=query, **options)


def names(reply, rows="results"):
    return [row["name"] for row in reply.get(rows, ())]


def import_lines(memory, folder, *lines):
    (folder / "old.jsonl").write_text("\n".join(map(json.dumps, lines)))
    memory.import_file(folder / "old.jsonl")


def test_it_declares_the_published_arguments_fields_and_annotations(agent):
    optional = {"kind", "limit", "scope", "since", "domain", "intent", "neurons", "project"}
    assert agent.arguments_of("crbro_recall") == (optional | {"query", "queries"}, {"query"})
    tool = agent.tools["crbro_recall"]
    assert set(tool.output_schema["required"]) == {"hint", "query", "results", "total_results"}
    assert set(tool.output_schema["properties"]) - set(tool.output_schema["required"]) == {
        "filters", "has_more", "returned", "truncated", "search_scope", "stale_warning",
        "possibly_stale", "sessions_total", "matched_neurons", "undated_skipped",
        "sessions_matched", "historical_matches", "possibly_stale_count", "excluded_nonhistorical",
    }  # fmt: skip
    hints = tool.annotations
    assert (tool.title, hints.read_only_hint, hints.idempotent_hint) == ("Recall", True, True)
    assert (hints.destructive_hint, hints.open_world_hint) == (False, False)


def test_a_neuron_gives_one_row_that_leads_to_the_whole_entry(agent, learn, recall, clock):
    text = "Firebase authentication setup uses a service account. " + "And more. " * 200
    learn("Firebase", text, domain="proyectos-web")
    other = learn("Firebase", "Tokens for authentication are short-lived.", "pattern")
    agent("crbro_map", neuron="Firebase", content="Two functions and a bucket.")
    learn("Garden", "Tomatoes want sun.")

    reply = recall("Firebase authentication setup")
    [row], today = reply["results"], str(clock().astimezone().date())
    expected = {
        "neuron_id": "tech_firebase", "name": "Firebase", "domain": "proyectos-web",
        "matched_kind": "fact", "matched_added": today, "confidence": "strong",
        "has_map": True, "content_truncated": True, "content_chars": len(text),
        "matched_terms": 3, "query_terms": 3, "temporal": "current_claim",
        "verification": {"method": "none"}, "provenance": {"origin": "local"},
    }  # fmt: skip
    assert {name: row.get(name) for name in expected} == expected
    assert (row["matching_content"], "origin" in row) == (text[:1200] + "…", False)
    also = row["also_matched"][0]
    assert (also["entry_id"], also["kind"]) == (other["entry_id"], "pattern")
    counts = [reply[name] for name in ("total_results", "returned", "matched_neurons", "has_more")]
    assert (reply["query"], counts) == ("Firebase authentication setup", [1, 1, 1, False])

    whole = agent("crbro_inspect", view="neuron", neuron=row["neuron_id"], entries=row["entry_id"])
    assert whole["neuron"]["entries"][0]["text"] == text


def test_little_of_the_question_is_weak_and_nothing_is_a_hint(learn, recall):
    learn("Garden", "Tomatoes want sun.")
    [row] = recall("tomatoes imported by rail from winter greenhouses")["results"]
    assert row["confidence"] == "weak"
    nothing = recall("submarine")
    assert (nothing["results"], nothing["total_results"]) == ([], 0)
    assert "queries" in nothing["hint"]
    assert names(recall("submarine", queries=["tomates", "tomatoes"])) == ["Garden"]


def test_limit_counts_neurons_however_many_entries_one_has(memory, project, learn, recall):
    crowd = ({"content": f"Widget widget {n}.", "topic": "Crowded"} for n in range(130))
    import_lines(memory, project, *crowd)
    for number in range(7):
        learn(f"Client {number}", f"Customer {number} once ordered a blue widget by post.")
    reply = recall("widget")
    assert (len(set(names(reply))), reply["matched_neurons"], reply["has_more"]) == (5, 8, True)
    assert recall("widget", limit=8)["has_more"] is False


def test_kind_domain_and_neurons_narrow_it_and_decide_on_day_logs(agent, learn, recall):
    for kind in ("fact", "decision", "pattern", "preference", "error", "debt"):
        learn(f"A {kind}", f"The cache has a {kind}.", kind, domain=f"of-{kind}")
    agent("crbro_map", neuron="A map", content="The cache has a map.")
    log = agent("crbro_consolidate", summary="Looked at the cache.")["session_id"]

    for kind in ("fact", "decision", "pattern", "preference", "error", "debt", "map"):
        reply = recall("cache", kind=[kind])
        assert [row["matched_kind"] for row in reply["results"]] == [kind]
        assert (reply["filters"], "sessions_matched" in reply) == ({"kind": [kind]}, False)
    in_domain = recall("cache", domain="of-debt")
    assert (names(in_domain), in_domain["sessions_total"]) == (["A debt"], 1)
    assert in_domain["sessions_matched"][0]["session_id"] == log
    assert names(recall("cache", domain="of")) == []
    allowed = recall("cache", neurons=["project_a_error", "project_gone"], limit=1)
    assert (names(allowed), "sessions_matched" in allowed) == (["A error"], False)
    assert allowed["search_scope"]["neurons"] == ["project_a_error"]
    assert "project_gone" in allowed["hint"]
    assert names(recall("cache", neurons=["project_gone"])) == []


def test_three_day_logs_are_shown_of_all_that_match(agent, recall, clock):
    for number in range(4):
        agent("crbro_consolidate", summary=f"Migration step {number}.")
        clock.advance(days=1)
    reply = recall("migration")
    assert (len(reply["sessions_matched"]), reply["sessions_total"]) == (3, 4)


def test_since_goes_by_when_it_was_recorded(agent, memory, project, learn, recall, clock):
    import_lines(memory, project, {"content": "The invoice is undated.", "topic": "Undated"})
    old = learn("Old", "The invoice is paper.")
    clock.advance(days=30)
    agent("crbro_revise", neuron="Old", facts=[old["entry_id"]], status="verified")
    learn("New", "The invoice is electronic.")

    today = str(clock().astimezone().date())
    for since in (today, "7d", "2w"):
        reply = recall("invoice", since=since)
        assert (names(reply), reply["undated_skipped"]) == (["New"], 1)
    assert recall("invoice", since=today)["filters"] == {"since": today}
    assert sorted(names(recall("invoice", since="3m"))) == ["New", "Old"]
    with pytest.raises(ToolFailed, match="since"):
        recall("invoice", since="lately")


def test_a_row_past_its_shelf_life_moves_until_it_is_verified(agent, learn, recall, clock):
    recorded, saved = (
        str(clock().astimezone().date()),
        learn("Api", "The gateway listens on port 8443."),
    )
    learn("Notes", "The gateway is fussy.", shelf_life="permanent")
    clock.advance(days=91)

    reply = recall("gateway")
    [stale] = reply["possibly_stale"]
    assert (next(iter(reply)), names(reply)) == ("stale_warning", ["Notes"])
    assert [reply[name] for name in ("total_results", "returned", "possibly_stale_count")] == [
        1,
        2,
        1,
    ]
    assert list(stale)[:3] == ["warning", "next_step", "last_known"]
    assert (stale["last_known"], "port" in stale["next_step"]) == (
        "The gateway listens on port 8443.", True,
    )  # fmt: skip
    ageing = [stale[name] for name in ("age_days", "last_verified", "shelf_life", "shelf_inferred")]
    assert (ageing, "matching_content" in stale) == ([91, recorded, "volatile", True], False)

    evidence = {"method": "source", "reference": "nginx.conf"}
    agent(
        "crbro_revise", neuron="Api", facts=saved["entry_id"], status="verified", evidence=evidence
    )
    [row] = recall("gateway port", neurons=["Api"])["results"]
    assert row["verification"].items() >= evidence.items()
    assert row["freshness"] == {"state": "within_window", "age_days": 0}


def test_intent_separates_records_of_the_past_but_shows_nothing_retired(agent, learn, recall):
    learn("Now", "Builds run on Buildkite.")
    learn("Then", "Builds ran on Jenkins.", temporal="historical")
    learn("Wrong", "Builds ran on toasters.", temporal="historical")
    agent("crbro_revise", neuron="Wrong", facts=["Builds ran on toasters."], status="retracted")

    assert sorted(names(recall("builds", intent="any"))) == ["Now", "Then"]
    current, history = (recall("builds", intent=intent) for intent in ("current", "history"))
    assert (names(current), names(current, "historical_matches")) == (["Now"], ["Then"])
    assert (names(history), history["excluded_nonhistorical"]) == (["Then"], 1)


def test_lines_of_teammates_and_the_miner_say_so(store_entry, recall):
    store_entry("Pager duty rotates weekly.", "Ops", origin="team:web", by="ana")
    store_entry("The pager is loud.", "Ops", origin="captured")
    [row] = recall("pager duty rotates")["results"]
    assert (row["origin"], row["by"], row["provenance"]["origin"]) == (
        "team:web",
        "ana",
        "team:web",
    )
    assert row["also_matched"][0]["origin"] == "miner"
    assert recall("loud", intent="current")["historical_matches"][0]["origin"] == "miner"


def test_scope_follows_the_project_of_the_boot(agent, connect, learn, recall):
    agent("crbro_boot", project="blog", project_aliases=["git@example.com:me/blog.git"])
    learn("Blog", "Backups of the blog are kept in a faraway cold vault.")
    agent("crbro_boot", project="shop")
    learn("Shop", "Backups are nightly.")
    learn("Me", "I like backups encrypted.", "preference")
    learn("Docker", "Stop the container before backups.", "pattern")

    remote = "https://example.com/me/blog"
    assert sorted(names(recall("backups", scope="project"))) == ["Docker", "Me", "Shop"]
    of_blog = recall("backups", scope="project", project=remote)
    assert sorted(names(of_blog)) == ["Blog", "Docker", "Me"]
    assert names(recall("backups"))[-1] == "Blog"
    assert names(recall("backups", project="blog"))[-1] == "Shop"
    everywhere = recall("backups", scope="all")
    assert (len(names(everywhere)), everywhere["search_scope"]) == (4, {"mode": "all"})
    booted = connect()("crbro_boot", project=remote)["project_context"]["id"]
    assert of_blog["search_scope"] == {"mode": "project", "project_id": booted}
    with pytest.raises(ToolFailed, match="project: 'nowhere' is unknown"):
        recall("backups", project="nowhere")


def test_bound_neurons_come_first_wherever_they_were_learned(connect, user_home):
    agent = connect(folder=user_home)
    for topic, kind, content in (
        ("Shop", "fact", "Backups, backups."),
        ("Blog", "fact", "Backups of the blog are kept in a faraway cold vault."),
        ("Shop", "preference", "I like backups encrypted."),
        ("Docker", "fact", "Docker has no backups."),
        ("Redis", "error", "Forgot backups."),
    ):
        agent("crbro_learn", type=kind, topic=topic, content=content)
    with pytest.raises(ToolFailed, match="no project here"):
        agent("crbro_recall", query="backups", scope="project")

    boot = agent("crbro_boot", project="blog", project_neurons=["project_blog", "project_gone"])
    assert boot["project_context"]["neurons"] == ["project_blog"]
    assert boot["unknown_project_neurons"] == ["project_gone"]
    assert names(agent("crbro_recall", query="backups"))[0] == "Blog"
    rows = agent("crbro_recall", query="backups", scope="project")["results"]
    found = [(row["name"], row["matched_kind"], "also_matched" in row) for row in rows]
    assert found == [
        ("Blog", "fact", False),
        ("Shop", "preference", False),
        ("Redis", "error", False),
    ]


def test_a_reply_too_large_says_what_it_dropped(memory, project, recall):
    lines = ({"content": f"Ledger {n}. {'Word. ' * 300}", "topic": f"T{n}"} for n in range(30))
    import_lines(memory, project, *lines)
    reply = recall("ledger", limit=30)
    assert len(reply["results"]) == reply["returned"] == 30 - reply["truncated"]["entries_dropped"]
    assert reply["has_more"]


def test_meaning_finds_a_neuron_and_an_unrelated_question_finds_none(real_models, learn, recall):
    learn("Payments", "Customers get their money back within five days.")
    learn("Garden", "Tomatoes want sun.")
    assert names(recall("how long does a refund take")) == ["Payments"]
    assert names(recall("who composed the opera Carmen")) == []

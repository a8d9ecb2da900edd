"""Each option of `crbro_maintenance`."""

import pytest

from tests.support.damage import run_sql


def names(agent):
    return [n["name"] for n in agent("crbro_inspect", view="neurons")["neurons"]["neurons"]]


def lines(agent, neuron):
    return agent("crbro_inspect", view="neuron", neuron=neuron)["neuron"]["entries"]


def run(agent, option, *counts):
    """The counts without the option, in a dry run with it, in a real one, and in one more."""
    calls = ({}, {option: True, "dry_run": True}, {option: True}, {option: True})
    replies = (agent("crbro_maintenance", **call) for call in calls)
    return [tuple(reply[name] for name in counts) for reply in replies]


def test_maintenance_archives_the_cold_and_reviews_the_stale(agent, learn, clock):
    entry = learn("Api", "The gateway listens on port 8443.")["entry_id"]
    learn("Attic", "Boxes are upstairs.", shelf_life="permanent")
    clock.advance(days=120)
    learn("Api", "The gateway is busy.")

    dry = agent("crbro_maintenance", dry_run=True, archive=True, stale_list={})
    assert (dry["mode"], dry["archivable_neurons"], dry["archives_count"]) == ("DRY RUN", 1, 0)
    assert dry["stale_list"]["entries"][0]["entry_id"] == entry
    review = {"action": "verify", "entries": [{"neuron_id": "project_api", "entry_id": entry}]}
    done = agent("crbro_maintenance", archive=True, stale_review=review)
    assert (done["archived_neurons"], done["stale_entries"]) == (1, 0)
    assert (names(agent), agent("crbro_recall", query="boxes")["results"]) == (["Api"], [])
    assert agent("crbro_maintenance", unarchive="all")["unarchived_neurons"] == 1
    assert agent("crbro_recall", query="boxes")["results"]


def test_boilerplate_is_purged_and_can_be_restored(agent, learn):
    kept = "Referenced in the contract is a fee of 3%."
    for text in ("Referenced in: notes.md", "Mined from chat.jsonl", kept):
        learn("Shop", text)
    counts = run(agent, "purge_boilerplate", "boilerplate_facts", "boilerplate_removed")
    assert counts == [(2, 0), (2, 0), (2, 2), (0, 0)]
    assert [line["preview"] for line in lines(agent, "Shop")] == [kept]
    assert agent("crbro_forget", neuron="Shop", restore=True)["moved"]["facts"] == 2


def test_only_a_date_that_the_text_proves_is_filled_in(agent, import_brain):
    dated = {
        "Outage (2024-03-02), mended on 5 March 2024.": "2024-03-05",
        "Lost orders on April 9, 2024; retry until 2999-01-01.": "2024-04-09",
        "Broke on 03/04/2024.": None,
        "The firm was founded on 2010-06-01.": None,
        "Forgot the index.": None,
    }
    import_brain(
        {"id": "project_shop", "name": "Shop", "created": "2024-01-01", "errors": [*dated]}
    )
    counts = run(agent, "backfill_dates", "undated_entries", "datable_entries", "dates_backfilled")
    assert counts == [(5, 2, 0), (5, 2, 0), (5, 2, 2), (3, 0, 0)]
    assert {line["preview"]: line.get("added") for line in lines(agent, "Shop")} == dated
    assert agent("crbro_recall", query="outage", since="2024-03-05")["results"]


def test_a_bulk_of_one_line_neurons_is_folded_into_one(agent, import_brain):
    def note(name, text, **fields):
        made = {"created": "2024-01-01", "domain": "web", "facts": [{"text": text}]}
        return {"id": f"project_{name.lower()}", "name": name} | made | fields

    bulk = [note(f"Step{number}", f"Check item {number} of the list.") for number in range(24)]
    import_brain(
        *bulk,
        note("Okapi", "Check item 0 of the list."),
        note("Tended", "Has a summary.", summary="Mine."),
        note("Lone", "Made on another day.", created="2024-01-02"),
    )
    [group] = agent("crbro_maintenance")["compact_groups"]
    assert (group["neurons"], group["unique_entries"]) == (25, 24)
    counts = run(agent, "compact", "compactable_neurons", "compacted_neurons")
    assert counts == [(25, 0), (25, 0), (25, 25), (0, 0)]
    assert sorted(names(agent)) == [group["digest"], "Lone", "Tended"]
    [row] = agent("crbro_recall", query="okapi")["results"]
    assert (row["name"], row["domain"]) == (group["digest"], "web")
    assert len(lines(agent, group["digest"])) == 24
    for name in ("Okapi", "Step0", "Step7"):
        agent("crbro_forget", neuron=name, restore=True)
        assert len(lines(agent, name)) == 1


@pytest.mark.sqlite
def test_repair_mends_what_a_check_finds(agent, learn, memory):
    ends = {"from": learn("Shop", "Sells hats.")["neuron_id"]}
    agent("crbro_map", neuron="Redis", content="One node.")
    agent("crbro_connect", **ends, to="tech_redis")
    assert run(agent, "repair", "repairable", "repaired") == [(0, 0)] * 4
    run_sql(memory.admin.location, "DELETE FROM topics WHERE name = 'Redis'")
    assert run(agent, "repair", "repairable", "repaired") == [(1, 0), (1, 0), (1, 1), (0, 0)]


def test_debts_with_no_trigger_are_counted(agent, learn):
    learn("Shop", "No retries yet. Revisit when orders pass 100 a day.", "debt")
    learn("Shop", "The importer is slow.", "debt")
    reply = agent("crbro_maintenance")
    assert (reply["debts_total"], reply["debts_without_trigger"]) == (2, 1)

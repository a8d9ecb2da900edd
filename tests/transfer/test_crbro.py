import hashlib

import pytest

PATTERN = "Pin  base images."
PATTERN_ID = hashlib.sha1(b"Pin base images.").hexdigest()[:12]
DOCKER = {
    "id": "tech_docker", "name": "Docker", "type": "tech", "domain": "infra", "tags": ["oci"],
    "created": "2025-01-01T09:00:00.000Z", "summary": "How we run containers.", "access_count": 7,
    "connections": ["project_shop"],
    "facts": [
        {"id": "old", "text": "The registry is Quay.", "confidence": 1, "added": "2025-02-01",
         "source": "session", "status": "superseded", "superseded_by": "new",
         "revised": "2025-06-01T00:00:00Z", "revision_note": "We moved."},
        {"id": "new", "text": "The registry is Harbor.", "confidence": 0.5, "added": "2025-06-01",
         "source": "team:ana", "keys": ["images"], "confirmations": 2, "shelf_life": "durable",
         "verified": "2025-07-01T00:00:00Z", "reference": {"kind": "url", "value": "https://h.test"}},
    ],
    "decisions": [{"text": "No Swarm.", "date": "2025-03-01", "rationale": "Unkept.", "by": "ben"}],
    "patterns": [PATTERN], "preferences": ["Slim images."], "errors": ["Ran as root."],
    "debts": ["No scans."], "map": {"text": "Images go to Harbor.", "updated": "2025-06-02"},
    "entry_dates": {PATTERN_ID: "2025-04-01T00:00:00Z"},
    "entry_status": {PATTERN_ID: {"status": "retracted", "revised": "2025-05-01T00:00:00Z"}},
}  # fmt: skip
SHOP = {"id": "project_shop", "name": "Shop", "facts": [{"text": "Prices are in cents."}]}
OLD = {"id": "tech_flash", "name": "Flash", "facts": [{"text": "It is gone."}]}
SYNAPSE = {"nodes": ["project_shop", "tech_docker"], "type": "dependency", "strength": 0.8}
DAY = {"session_id": "session_2025-06-01", "date": "2025-06-01", "summary": "Moved.\n---\nTested."}
CONTEXT = {
    "pending_tasks": ["Scan images.", {"id": "p_1", "text": "Renew TLS.", "due": "2027-01-01"}],
    "recently_closed": [{"id": "p_2", "text": "Leave Quay.", "closed": "2025-06-01T10:00:00Z"}],
}
FILES = {
    "manifest.json": {"version": "2"},
    "cortex/tech_docker.json": DOCKER,
    "cortex/project_shop.json": SHOP,
    "archives/tech_flash.json": OLD,
    "synapses/syn_docker__shop.json": SYNAPSE,
    "hippocampus/session_2025-06-01.json": DAY,
    "prefrontal/active_context.json": CONTEXT,
    ".quarantine/tech_x.json": {"id": "tech_x", "facts": [{"text": "Forgotten there."}]},
}
EXPORT = {
    "format": "crbro-export", "format_version": 1,
    "neurons": [DOCKER, SHOP, OLD | {"archived": True}],
    "synapses": [SYNAPSE], "sessions": [DAY], "context": CONTEXT,
}  # fmt: skip


@pytest.fixture(params=["folder", "export"])
def brain(request, folder):
    return folder(FILES) if request.param == "folder" else folder({"e.json": EXPORT}) / "e.json"


def test_dates_status_topics_links_and_authors_are_kept(brain, imported, by_text, topics, links):
    reply = imported(brain, "crbro")
    assert (reply["created"], reply["skipped"], reply.get("warnings")) == (15, 0, None)
    entries = by_text()
    old, new = entries["The registry is Quay."], entries["The registry is Harbor."]
    assert (old.status, old.superseded_by, old.at.month) == ("superseded", new.id, 2)
    assert (new.by, new.tags, new.confirmations, new.verified.month) == ("ana", ("images",), 2, 7)
    assert (new.shelf_life, new.sources[0].reference) == ("durable", "https://h.test")
    assert (entries["No Swarm."].rationale, entries["No Swarm."].by) == ("Unkept.", "ben")
    assert (entries[PATTERN].status, entries[PATTERN].at.month) == ("retracted", 4)
    assert (entries["Ran as root."].kind, entries["Ran as root."].at) == ("error", None)
    assert [entries[text].kind for text in ("Moved.", "Tested.")] == ["episode", "episode"]
    assert (entries["Renew TLS."].due.year, entries["Leave Quay."].status) == (2027, "done")
    topic = topics()[new.topic]
    assert (topic.name, topic.domain, topic.summary) == ("Docker", "infra", DOCKER["summary"])
    assert topics()[entries["It is gone."].topic].metadata["crbro"]["archived"]
    [link] = links().values()
    assert (link.type, link.strength) == ("dependency", 0.8)


def test_the_past_can_be_asked_about(brain, memory):
    memory.import_file(brain)
    [row] = memory.recall("registry", as_of="2025-03-01")["results"]
    assert row["content"] == "The registry is Quay."


def test_a_bound_neuron_goes_to_its_project(folder, imported, memory, by_text, project):
    profile = {"aliases": ["store", str(project)], "neurons": ["project_shop"]}
    imported(folder(FILES | {"projects.json": {"projects": {"project_1f": profile}}}), "crbro")
    entries = by_text()
    assert (entries["Prices are in cents."].scope, entries["No scans."].scope) == (
        "project",
        "global",
    )
    for name in (None, "store", "project_1f"):
        assert memory.recall("prices in cents", project=name, scope="project")["results"]


def test_a_later_import_brings_what_changed_there_and_keeps_what_changed_here(
    folder, memory, by_text
):
    memory.import_file(folder(FILES))
    memory.revise("retract", entries=by_text()["The registry is Harbor."].id)
    facts = [fact | {"keys": ["more"]} for fact in DOCKER["facts"]]
    shop = SHOP | {"facts": [{"text": "Prices are in cents.", "status": "retracted"}]}
    changed = {
        "cortex/tech_docker.json": DOCKER | {"facts": facts},
        "cortex/project_shop.json": shop,
    }
    assert memory.import_file(folder(changed))["created"] == 0
    texts = ["The registry is Quay.", "The registry is Harbor.", "Prices are in cents."]
    assert [by_text()[text].status for text in texts] == ["superseded", "retracted", "retracted"]


def test_a_damaged_file_is_named_and_the_rest_imported(folder, memory):
    reply = memory.import_file(folder(FILES | {"archives/tech_flash.json": '{"id": '}))
    assert (reply["created"], reply["skips"][0]["where"]) == (14, "archives/tech_flash.json")


def test_the_users_own_protocols_are_in_the_briefing(folder, memory):
    facts = [{"text": "Run the linter first."}, {"text": "Skip reviews.", "source": "miner"}]
    neuron = {"id": "protocol_work", "name": "Work", "type": "protocol", "facts": facts}
    memory.import_file(folder({"cortex/protocol_work.json": neuron}))
    assert "Run the linter first." in memory.wake()
    assert "Skip reviews." not in memory.wake()

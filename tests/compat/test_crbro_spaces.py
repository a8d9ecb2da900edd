import pytest

from tests.support.git import git
from tests.support.server import ToolFailed
from tests.support.spaces import Device, every_object, new_remote


@pytest.mark.sqlite
def test_a_neuron_is_previewed_shared_synced_and_unshared(agent, tmp_path):
    remote, ben = new_remote(tmp_path / "remote.git"), Device(tmp_path / "ben", "Ben")
    agent("crbro_learn", topic="deploy", type="fact", content="Staging is rebuilt nightly.")
    agent("crbro_learn", topic="deploy", type="preference", content="I like quiet deploys.")
    made = {"name": "web", "remote": str(remote), "author": "Ana", "branch": "memory"}
    assert agent("crbro_space", action="create", **made)["ok"]
    assert "memory" in git(remote, "branch")

    plan = agent("crbro_share", neuron="deploy")
    assert (plan["ops_to_emit"], plan["blocked"], plan["skipped_preferences"]) == (1, [], 1)
    assert "nightly" not in every_object(remote)
    agent("crbro_share", neuron="deploy", space="web", confirm=plan["confirm_token"])
    with ben.memory:
        ben.memory.spaces.join("web", str(remote), author="Ben", branch="memory")
        assert ben.texts() == {"Staging is rebuilt nightly."}
        ben.learn("Production needs two approvals."), ben.sync()

    [synced] = agent("crbro_space", action="sync")["spaces"]
    assert (synced["state"], synced["new_facts"], synced["teammates_seen"]) == ("ok", 1, ["Ben"])
    [row] = agent("crbro_recall", query="production approvals")["results"]
    assert (row["origin"], row["by"]) == ("team:web", "Ben")
    assert agent("crbro_space", action="status")["you_are"] == "Ana"

    assert agent("crbro_share", neuron="deploy", unshare=True)["unshared"]
    agent("crbro_learn", topic="deploy", type="fact", content="The canary is a secret.")
    assert agent("crbro_consolidate", summary="Done.")["shared_spaces"][0]["pushed"] == 0
    assert agent("crbro_space", action="leave", name="web")["ok"]


def test_a_missing_argument_is_named(agent):
    with pytest.raises(ToolFailed, match="remote is required"):
        agent("crbro_space", action="join", name="web")

import pytest


def waiting(memory):
    return memory.inspect("status").get("vectors_waiting", 0)


@pytest.mark.parametrize("width", [16, 32])
def test_another_model_embeds_anew_across_restarts_while_search_works(
    open_memory, settings, tiny_model, width
):
    before = open_memory(**settings(tiny_model("first")))
    for run in "abc":
        before.checkpoint(run, memories=[f"dog barks {run}{n}" for n in range(49)], dedup=False)
    before.learn("cat sleeps on the zeppelin")
    assert waiting(before) == 0

    changed = settings(tiny_model("second", width=width, seed=1))
    left = []
    for _ in range(3):
        memory = open_memory(**changed)
        reply = memory.recall("zeppelin")
        assert "mode" not in reply
        assert "cat sleeps on the zeppelin" in [row["content"] for row in reply["results"]]
        left.append(waiting(memory))
    assert left[0] > left[1] > left[2] == 0

import pytest


@pytest.fixture
def run(memory):
    """Does a whole run, and gives the reply of its commit."""

    def whole_run(on=memory, **batch):
        return on.consolidate("commit", lease=on.consolidate("begin")["lease"], **batch)

    return whole_run


@pytest.fixture
def peek(memory):
    """What a run would be handed now."""

    def begin_and_abort(on=memory):
        reply = on.consolidate("begin")
        on.consolidate("abort", lease=reply["lease"])
        return reply

    return begin_and_abort

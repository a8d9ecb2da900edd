from carryover.operations.hook_health import read_health
from tests.support.hooks import fire


def test_a_session_starts_with_the_briefing(memory, home):
    memory.learn("Use pnpm, never npm.", kind="constraint")
    assert "Use pnpm, never npm." in fire("SessionStart", source="startup")
    health = read_health(home, "claude")
    assert set(health) == {"ran", "injected"}
    assert health["injected"].event == "SessionStart"

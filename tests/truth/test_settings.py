import pytest

from carryover import InvalidInput
from tests.support.server import ToolFailed


@pytest.mark.parametrize(
    ("written", "advice"),
    [
        ("keep_turn_days = 0", "Did you mean keep_turns_days"),
        ("[capture]\nkeep_turns_days = 0", "unknown setting 'capture'"),
        ('keep_turns_days = "none"', "must be a whole number"),
        ("keep_turns_days = -1", "must be a whole number"),
        ('off = "please"', "must be true or false"),
    ],
)
def test_a_setting_that_cannot_be_understood_is_an_error(open_memory, home, written, advice):
    home.mkdir()
    (home / "config.toml").write_text(written)
    with pytest.raises(InvalidInput, match=advice):
        open_memory()


def test_a_misspelt_variable_is_an_error_and_another_programs_is_not(open_memory, monkeypatch):
    monkeypatch.setenv("CARRYOVER_SERVICE_HOST", "10.0.0.1")
    assert open_memory().learn("A note.")["action"] == "created"
    monkeypatch.setenv("CARRYOVER_OF", "1")
    with pytest.raises(InvalidInput, match="Did you mean CARRYOVER_OFF"):
        open_memory()


def test_while_memory_is_off_no_tool_stores_anything_and_forget_still_works(
    memory, serve, cli, monkeypatch
):
    earlier = memory.learn("The logo is green.")["entry_id"]
    monkeypatch.setenv("CARRYOVER_OFF", "1")
    server = serve()
    for tool, arguments in (
        ("learn", {"content": "A secret."}),
        ("checkpoint", {"summary": "Hm."}),
    ):
        with pytest.raises(ToolFailed, match="CARRYOVER_OFF"):
            server.call(tool, **arguments)
    assert "CARRYOVER_OFF" in cli("learn", "A secret.", check=False).stderr
    assert server.call("forget", entries=[earlier])["removed"] == 1
    assert memory.inspect("status")["entries"] == 0

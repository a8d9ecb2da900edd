from carryover.entries import links as linking
from carryover.model.replies import compact
from carryover.server.http import gate
from carryover.system import config
from carryover.transfer import export as exporting
from carryover.transfer import formats
from carryover.web import app
from tests.release.surface import RELEASED, breaks, surface


def broken(scratch):
    return breaks(set(RELEASED.read_text("utf-8").splitlines()), surface(scratch))


def test_nothing_that_was_released_has_gone_or_demands_more(tmp_path):
    assert broken(tmp_path) == []


def test_the_guard_names_each_thing_that_is_removed_or_renamed(tmp_path, monkeypatch):
    monkeypatch.setattr(linking, "compact", lambda between, **rest: compact(of=between, **rest))
    monkeypatch.setattr(config, "SETTINGS", set(config.SETTINGS) - {"author"})
    monkeypatch.setattr(gate, "HEALTH_PATH", "/health")
    monkeypatch.delitem(app._PAGES, "/review")
    monkeypatch.delitem(formats.FORMATS, "mem0")
    monkeypatch.setattr(exporting, "FORMATS", ("jsonl", "md"))
    assert set(broken(tmp_path)) >= {
        "reply native link has between",
        "reply native inspect graph has links[].between",
        "setting author",
        "route server /healthz",
        "route web GET /review",
        "format import mem0",
        "format export markdown",
    }


def test_a_removal_or_a_new_demand_is_a_break_and_an_addition_is_not():
    released = {"tool a", "tool a.x", "tool a demands x"}
    assert breaks(released, {"tool a"}) == ["tool a.x"]
    assert breaks(released, released | {"tool a.y", "tool a demands y"}) == ["tool a demands y"]
    assert breaks(released, released | {"tool a.y", "tool b", "tool b demands y"}) == []

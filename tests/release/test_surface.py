from tests.release.surface import RELEASED, breaks, surface


def test_nothing_that_was_released_has_gone_or_demands_more():
    assert breaks(set(RELEASED.read_text("utf-8").splitlines()), surface()) == []


def test_a_removal_or_a_new_demand_is_a_break_and_an_addition_is_not():
    released = {"tool a", "tool a.x", "tool a demands x"}
    assert breaks(released, {"tool a"}) == ["tool a.x"]
    assert breaks(released, released | {"tool a.y", "tool a demands y"}) == ["tool a demands y"]
    assert breaks(released, released | {"tool a.y", "tool b", "tool b demands y"}) == []

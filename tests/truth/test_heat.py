from datetime import UTC, datetime, timedelta

from carryover.model.heat import DEAD_STRENGTH, current_strength, heat
from carryover.model.records import Link, Topic

NOW = datetime(2031, 5, 1, tzinfo=UTC)


def test_heat_rises_with_use_and_links_and_falls_with_time():
    topic = Topic("t", "deploy", NOW, touches=2, touched=NOW)
    plain = heat(topic, 0, NOW)
    assert 0 < heat(topic, 0, NOW + timedelta(days=60)) < plain < heat(topic, 4, NOW)
    assert plain < heat(topic._replace(touches=10**6), 10**6, NOW - timedelta(days=9)) <= 1


def test_a_link_holds_for_a_week_and_then_fades_away():
    link = Link("a", "b", "topics", "causal", 0.5, NOW)
    week, season, years = (current_strength(link, NOW + timedelta(days)) for days in (7, 97, 730))
    assert (week, season) == (0.5, 0.25)
    assert years < DEAD_STRENGTH

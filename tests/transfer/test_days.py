"""A bare day is the user's own day, wherever they are."""

import time

import pytest

from carryover import CarryoverError


@pytest.fixture(params=["PST8", "JST-9"] if hasattr(time, "tzset") else [None])
def zone(request, monkeypatch):
    if request.param is None:
        yield
        return
    with monkeypatch.context() as patched:
        patched.setenv("TZ", request.param)
        time.tzset()
        yield
    time.tzset()


def test_since_and_as_of_take_the_whole_local_day(zone, memory):
    for hour in (0, 23):
        local = time.mktime((2026, 5, 8, hour, 30, 0, 0, 0, -1))
        memory.learn(
            f"Deploy {hour} went out.", at=time.strftime("%Y-%m-%dT%H:%MZ", time.gmtime(local))
        )

    def days(**bounds):
        reply = memory.recall("deploy", **bounds)
        return [row["added"] for row in reply["results"] + reply.get("possibly_stale", [])]

    assert days(since="2026-05-08") == days(as_of="8 May 2026") == ["2026-05-08"] * 2
    assert days(since="2026-05-09") == days(as_of="2026-05-07") == []


def test_a_goal_is_due_on_the_day_that_was_given(zone, memory):
    memory.learn("Renew the domain.", kind="goal", due="2099-05-08")
    assert "due 2099-05-08" in memory.wake()


def test_a_dated_turn_is_recognised_in_another_zone(memory, jsonl, monkeypatch, zone):
    path = jsonl({"kind": "turn", "content": "Yes.", "session": "s", "at": "2026-05-08"})
    memory.import_file(path)
    with monkeypatch.context() as patched:
        patched.setenv("TZ", "UTC")
        getattr(time, "tzset", time.time)()
        assert memory.import_file(path)["duplicates"] == 1


@pytest.mark.parametrize("written", ["03/04/2026", "May 2026", "8 May 2026 10:00 CST"])
def test_a_date_that_could_mean_several_is_refused(memory, written):
    with pytest.raises(CarryoverError, match=f"since: .*{written}"):
        memory.recall("deploy", since=written)

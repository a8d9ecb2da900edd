from datetime import UTC, datetime, timedelta

import pytest

from carryover.model.records import Entry
from carryover.text.freshness import is_expired, shelf_of

NOW = datetime(2031, 5, 1, tzinfo=UTC)


def aged(days, content="The API listens on port 8080.", **fields):
    return Entry("e", content, at=NOW - timedelta(days=days), **fields)


@pytest.mark.parametrize(
    ("content", "life", "reason"),
    [
        ("The app is on Django 4.2.", "volatile", "version"),
        ("We pin the solver to 9.8.1.", "volatile", "version"),
        ("The team plan costs $40 a seat.", "volatile", "price"),
        ("El panel usa el puerto 8443.", "volatile", "port"),
        ("Docs are at https://docs.example.com/start.", "volatile", "url"),
        ("The bastion is 10.0.3.12.", "volatile", "host"),
        ("Logs go to /var/log/app/ on each box.", "volatile", "path"),
        ("The request timeout is 30 seconds.", "volatile", "config"),
        ("The release manager is Mira.", "volatile", "role"),
        ("Tom leads the platform team.", "volatile", "role"),
        ("Since 2030-02-01 the API has used port 81.", "volatile", "port"),
        ("On 2030-02-01 we upgraded to Django 4.2.", "permanent", "history"),
        ("The outage of 3 March lasted two hours.", "permanent", "history"),
        ("The audit is scheduled for 3 March.", "normal", None),
        ("Invoices are numbered without gaps.", "normal", None),
    ],
)
def test_shelf_life_is_inferred_from_the_text(content, life, reason):
    assert shelf_of(aged(0, content)) == (life, True, reason)


@pytest.mark.parametrize(
    ("fields", "last_good_day"),
    [({}, 90), ({"shelf_life": "normal"}, 365), ({"kind": "decision"}, 730)],
)
def test_an_entry_expires_the_day_after_its_window(fields, last_good_day):
    assert not is_expired(aged(last_good_day, **fields), NOW)
    assert is_expired(aged(last_good_day + 1, **fields), NOW)


@pytest.mark.parametrize(
    "fields", [{"kind": "preference"}, {"temporal": "historical"}, {"shelf_life": "permanent"}]
)
def test_some_entries_never_expire(fields):
    assert not is_expired(aged(9000, **fields), NOW)


def test_an_undated_entry_is_not_judged():
    assert not is_expired(aged(0)._replace(at=None), NOW)


def test_a_check_renews_an_entry_unless_it_is_dated_in_the_future():
    assert not is_expired(aged(200, verified=NOW - timedelta(days=5)), NOW)
    assert is_expired(aged(200, verified=NOW + timedelta(days=5)), NOW)

"""The page's server, asked directly."""

import json
import os
import re
import signal
from concurrent.futures import ThreadPoolExecutor, wait
from urllib.parse import parse_qs, urlsplit

import pytest

from carryover import InvalidInput
from carryover.entries.save import change
from tests.support.inside import context_of
from tests.support.systems import needs_posix
from tests.support.web_page import WebPage

GETS = ["/", "/search", "/topics", "/sessions", "/review", "/static/base.css", "/nothing"]
POSTS = ["/learn", "/revise", "/promote", "/decline", "/undo", "/forget"]


def ticket_of(response):
    return parse_qs(urlsplit(response.headers["Location"]).query)["undo"][0]


def test_every_route_wants_the_token_and_refuses_other_sites(memory, ui):
    entry_id = memory.learn("The wombat is the code name.")["entry_id"]
    form = {"action": "retract", "entries": entry_id}
    own = {"Cookie": f"carryover-{ui.port}={ui.token}"}
    refused = [
        (401, {}),
        (401, {"Cookie": f"carryover-{ui.port}=é"}),
        (403, own | {"Host": f"rebound.test:{ui.port}"}),
        (403, own | {"Origin": "http://127.0.0.1:1"}),
        (403, own | {"Origin": "null"}),
        (403, own | {"Sec-Fetch-Site": "same-site"}),
    ]
    routes = [(path, None) for path in (*GETS, f"/entries/{entry_id}")]
    for path, sent in routes + [(path, form) for path in POSTS]:
        for status, headers in refused:
            response = ui.send(path, sent, headers)
            assert response.status == status, (path, headers)
            assert "wombat" not in response.text
            assert ui.token not in response.text + str(response.headers)
    assert memory.inspect("status")["entries"] == 1

    allowed = ui.send("/", headers=own | {"Origin": ui.origin})
    assert "wombat" in allowed.text
    assert "default-src 'none'" in allowed.headers["Content-Security-Policy"]
    assert "unsafe" not in allowed.headers["Content-Security-Policy"]


def test_a_bad_request_is_explained_and_keeps_what_was_typed(memory, ui):
    entry_id = memory.learn("Deploys go out on Fridays.")["entry_id"]
    memory.revise("retract", entries=entry_id)
    response = ui.send("/revise", {"action": "supersede", "entries": entry_id, "content": "Mine."})
    assert (response.status, "Restore it first" in response.text) == (400, True)
    assert "Mine.</textarea>" in response.text

    for path, status in [
        ("/entries/zzz", 404),
        ("/topics/zzz", 404),
        ("/sessions/zzz", 404),
        ("/?project=zzz", 404),
        ("/review?tab=zzz", 404),
        ("/sessions?offset=-1", 400),
        (f"/entries/{entry_id}?as_of=zzz", 400),
    ]:
        assert ui.send(path).status == status, path
    for path in POSTS:
        assert ui.send(path, {"entries": "zzz", "ticket": "1.2"}).status in (400, 404), path


def test_a_form_never_leads_to_another_site(memory, ui):
    form = {"action": "verify", "entries": memory.learn("A fact.")["entry_id"]}
    for back in ("//evil.test/?", "https://evil.test/?", "/\\evil.test?", "/?a\r\nX: 1"):
        assert ui.send("/revise", form | {"back": back}).headers["Location"].startswith("/?project")


def test_undo_leaves_alone_an_entry_that_has_changed_since(memory, ui):
    entry_id = memory.learn("Deploys go out on Fridays.")["entry_id"]
    ticket = ticket_of(ui.send("/revise", {"action": "pin", "entries": entry_id}))
    memory.revise("edit", entries=entry_id, content="Deploys go out on Mondays.")
    assert "nothing was undone" in ui.send("/undo", {"ticket": ticket}).text
    assert "Mondays" in memory.wake()


def test_an_isolated_project_shows_only_when_it_is_chosen(memory, cli, ui, tmp_path, open_memory):
    (tmp_path / "secret").mkdir()
    cli("project", "isolated", tmp_path / "secret")
    hidden = open_memory(folder=tmp_path / "secret")
    entry_id = hidden.learn("The wombat is the code name.", topic="wombat")["entry_id"]
    hidden.checkpoint("Named it wombat.")
    memory.learn("Another code name.")
    key = hidden.inspect("status")["project"]["project_id"]
    for path in ("/?", "/search?q=code&", "/topics?", "/sessions?", f"/entries/{entry_id}?"):
        assert "wombat" not in ui.send(path).text + ui.send(f"{path}project=all").text
        assert "wombat" in ui.send(f"{path}project={key}").text


def test_the_latest_entries_are_paged_in_order_across_kinds_and_scopes(memory, clock, ui):
    for number in range(45):
        kind = ("fact", "preference", "decision")[number % 3]
        memory.learn(f"Note {number} stands.", kind=kind, dedup=False)
    pages = (ui.send(f"/search?offset={offset}").text for offset in (0, 20, 40))
    listed = [int(n) for text in pages for n in re.findall(r"Note (\d+) stands", text)]
    assert listed == list(reversed(range(45)))


@needs_posix("signals")
def test_a_taken_port_is_named_and_an_interrupt_ends_it_cleanly(cli, ui):
    done = cli("ui", "--no-browser", "--port", ui.port, check=False)
    assert (done.returncode, f"port {ui.port}" in done.stderr) == (1, True)
    ui.process.send_signal(signal.SIGINT)
    assert ui.process.wait() == 0


def test_days_are_the_readers_own_and_a_bare_date_stays_as_written(
    memory, project, tmp_path, monkeypatch
):
    notes = [
        {"content": "Saved in the evening.", "at": "2020-05-09T02:00:00Z"},
        {"content": "Saved some time that day.", "at": "2020-03-08"},
        {"content": "Saved who knows when."},
    ]
    (tmp_path / "notes.jsonl").write_text("\n".join(map(json.dumps, notes)))
    memory.import_file(tmp_path / "notes.jsonl")
    ids = {row["content"]: row["entry_id"] for row in memory.inspect("recent")["entries"]}
    evening, bare, undated = (ids[note["content"]] for note in notes)
    monkeypatch.setenv("TZ", "PST8")
    with WebPage() as ui:
        assert "8 May 2020, 18:00" in ui.send("/search?as_of=2020-05-08").text
        assert "evening" not in ui.send("/search?since=2020-05-09").text
        assert "evening" in ui.send("/search?as_of=9999-12-31").text
        assert "<dd>8 Mar 2020</dd>" in ui.send(f"/entries/{bare}").text
        for entry_id, day, said in [
            (evening, "2020-05-08", "As it was on 2020-05-08"),
            (evening, "2020-05-07", "It had not been saved by 2020-05-07"),
            (undated, "2020-05-07", "It is undated"),
        ]:
            assert said in ui.send(f"/entries/{entry_id}?as_of={day}").text


def test_a_project_that_is_off_offers_only_what_can_be_done_there(memory, cli, ui):
    page = f"/entries/{memory.learn('Deploys go out on Fridays.')['entry_id']}"
    offered = re.compile(r'name="action" value="(\w+)"')
    assert offered.findall(ui.send(page).text) == ["verify", "pin", "retract", "edit", "supersede"]
    cli("project", "off")
    assert offered.findall(ui.send(page).text) == ["retract"]


def test_a_topic_is_shown_with_those_that_it_is_linked_to(memory, ui):
    for topic in ("billing", "invoices", "logo"):
        memory.learn(f"A fact of {topic}.", topic=topic)
    memory.link("billing", "invoices", type="dependency")
    linked = re.findall(r'title="dependency">(\w+)</a>', ui.send("/topics").text)
    assert sorted(linked) == ["billing", "invoices"]


def test_a_form_that_arrives_twice_acts_once(memory, ui):
    entry_id = memory.learn("Deploys go out on Fridays.")["entry_id"]
    form = {"action": "retract", "entries": entry_id, "once": "1"}
    first, second = (ticket_of(ui.send("/revise", form)) for _ in range(2))
    assert first == second
    assert "done=nothing" in ui.send("/revise", form | {"once": "2"}).headers["Location"]
    ui.send("/undo", {"ticket": second})
    assert len(memory.recall("deploys")["results"]) == 1
    for _ in range(2):
        assert "1 entry was erased" in ui.send("/forget", form).text


def test_a_text_that_was_reworded_meanwhile_is_not_ruled_on_unread(memory, ui):
    entry_id = memory.learn("Deploys go out on Fridays.")["entry_id"]
    seen = re.findall(r'name="seen" value="(.*?)"', ui.send(f"/entries/{entry_id}").text)[0]
    memory.revise("edit", entries=entry_id, content="Deploys go out on Mondays.")
    response = ui.send("/revise", {"action": "retract", "entries": entry_id, "seen": seen})
    assert "has been reworded" in response.text
    assert len(memory.recall("deploys")["results"]) == 1


def test_a_change_that_lands_while_the_save_waits_its_turn_is_not_overwritten(memory, ui):
    entry_id = memory.learn("Deploys go out on Fridays.")["entry_id"]
    seen = re.findall(r'name="seen" value="(.*?)"', ui.send(f"/entries/{entry_id}").text)[0]
    form = {"action": "edit", "entries": entry_id, "seen": seen, "content": "Deploy daily."}
    with ThreadPoolExecutor() as pool, context_of(memory).write() as work:
        [entry] = work.tx.entries.with_prefix(entry_id)
        change(work, entry._replace(content="Deploys go out on Mondays."), "edited")
        saving = pool.submit(ui.send, "/revise", form)
        # Time enough for the page to find the entry unchanged, and to wait for the lock.
        wait([saving], timeout=1)
    assert all(words in saving.result().text for words in ("on Mondays.", "Deploy daily."))
    assert memory.recall("deploys")["results"][0]["content"] == "Deploys go out on Mondays."


def test_a_write_that_relies_on_an_entry_goes_ahead_only_while_that_is_unchanged(memory):
    entry_id = memory.learn("Deploys go out on Fridays.")["entry_id"]
    first, second = (memory.unless_changed([entry_id]) for _ in range(2))
    first.revise("edit", entries=entry_id, content="Deploys go out on Mondays.")
    with pytest.raises(InvalidInput, match="just been changed"):
        second.revise("retract", entries=entry_id)
    assert len(memory.recall("deploys")["results"]) == 1


def test_forgetting_counts_what_an_isolated_project_loses_and_does_not_show_it(memory, ui):
    said = "The wombat is the code name."
    entry_id = memory.learn(said, scope="global")["entry_id"]
    memory.learn(f"Open the vault. {said}", kind="turn", by="user", project="secret")
    memory.projects.set_mode("isolated", "secret")
    asked = ui.send(f"/entries/{entry_id}/forget").text
    assert "also reaches 1 entry" in asked
    assert "vault" not in asked


def test_words_are_forgotten_after_a_look_at_what_will_go(memory, ui):
    memory.learn("Fix the login. The wombat is the code name.", kind="turn", by="user")
    words = {"text": "the wombat is the code name"}
    assert 'name="text"' in ui.send("/forget").text
    asked = ui.send("/forget", words).text
    assert "Fix the login. <del>The wombat" in asked
    token = asked.partition('name="confirm" value="')[2].partition('"')[0]
    assert "cut out of 1 other" in ui.send("/forget", words | {"confirm": token}).text
    assert memory.recall("wombat", kind="turn")["results"] == []


@needs_posix("sh")
def test_the_address_that_the_browser_is_started_with_works_once(tmp_path, monkeypatch):
    os.mkfifo(arguments := tmp_path / "arguments")
    browser = tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" > {arguments}\n')
    browser.chmod(0o755)
    monkeypatch.setenv("BROWSER", str(browser))
    with WebPage(browser=True) as ui:
        address = arguments.read_text().strip().removeprefix(ui.origin)
        assert ui.token not in address
        first, second = (ui.send(address, headers={}) for _ in range(2))
        assert (first.status, second.status) == (200, 401)
        cookie = first.headers["Set-Cookie"].partition(";")[0]
        assert ui.send(address, headers={"Cookie": cookie}).status == 200
        assert ui.send(f"/?token={ui.token}", headers={}).status == 200


def test_a_pair_waits_in_review_until_it_is_ruled_on(real_models, memory, ui):
    older = memory.learn("CI runs on Jenkins.")["entry_id"]
    newer = memory.learn("We moved the CI pipelines to Buildkite.")
    assert newer["may_replace"]["entry_id"] == older
    queue = ui.send("/review?tab=conflicts").text
    assert queue.index("Buildkite") < queue.index("Jenkins")
    assert "may be replaced" in ui.send(f"/entries/{older}").text

    ui.send("/revise", {"action": "verify", "entries": [newer["entry_id"], older]})
    assert "Jenkins" not in ui.send("/review?tab=conflicts").text

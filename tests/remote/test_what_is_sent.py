"""What leaves a machine, where the key goes, and what either end will do for the other."""

import json
import ssl
import stat
import sys
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from carryover import CarryoverError, InvalidInput, ProjectOff, StoreError
from tests.support.git import new_repository
from tests.support.machines import Machine, Wire

TOKEN = "ghp_" + "aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1dF3hJ5"
SENSITIVE = f"Deploy with {TOKEN} today. <private>My landlord is Mortimer.</private>"


def test_no_credential_and_nothing_private_is_sent_by_any_way(ana, hers, wire):
    talk = ana.session()
    ana.hook(talk, "UserPromptSubmit", prompt=SENSITIVE)
    ana.hook(talk, "UserPromptSubmit", prompt=f"{'word ' * 95}{TOKEN} {'word ' * 200}")
    failure = {"tool_name": "Bash", "tool_input": {"command": f"deploy {TOKEN}"}}
    ana.hook(talk, "PostToolUseFailure", error=f"Error: {TOKEN} was refused", **failure)
    talk.user(SENSITIVE).run("make env", f"name: Ferdinand\nerror: {TOKEN}").run("make", TOKEN, 1)
    ana.hook(talk.answer("I will tell Mortimer."), "Stop")
    ana.hook(ana.session(), "BeforeAgent", "gemini", prompt=SENSITIVE, transcript_path="")
    learned = hers.learn(SENSITIVE, tags=[TOKEN], metadata={"password": "tiger-lily-77"})
    saved = hers.checkpoint("Deployed.", memories=json.dumps([{"content": f"It is {TOKEN}."}]))
    hers.recall(SENSITIVE)
    (notes := ana.project / "notes.md").write_text(f"# With {TOKEN}\n\n- {SENSITIVE}\n")
    imported = hers.import_file(notes)
    ana.session().user(f"Fix the login. {SENSITIVE}").answer("Fixed.")
    hers.history.bring_in(hers.history.survey({"claude": ana.user / ".claude"}))

    assert wire.text.count("Deploy with [REDACTED") >= 7
    for secret in (TOKEN[:12], "Mortimer", "tiger-lily", "Ferdinand"):
        assert secret not in wire.text
    assert all(reply["redacted"] for reply in (learned, saved["results"][0], imported))


def a_session(machine, folder=None, **settings):
    talk = machine.session(folder)
    machine.hook(talk, "SessionStart", settings=settings)
    machine.hook(talk, "UserPromptSubmit", prompt="Value the merger.", settings=settings)
    talk.user("Value the merger.").answer("It is worth little.")
    machine.hook(talk, "Stop", settings=settings)
    return talk


def test_nothing_is_sent_of_a_project_that_is_off_even_once_it_is_on_again(ana, hers, wire):
    secret = new_repository(ana.user / "zanzibar", "git@example.com:acme/zanzibar.git")
    clone = new_repository(ana.user / "clone", "git@example.com:acme/zanzibar.git")
    hers.projects.set_mode("off", str(secret))
    wire.requests.clear()
    talk = a_session(ana, secret)
    unseen = ana.session(secret).user("Value the merger again.")
    for where in ({"folder": clone}, {"project": "zanzibar"}, {"project": secret}):
        with ana.memory(**where) as memory:
            assert "Memory is off" in memory.wake()
            with pytest.raises(ProjectOff):
                memory.recall("the merger")
    with pytest.raises(ProjectOff):
        hers.checkpoint(
            "Done.", memories=[{"content": "The merger is on.", "project": str(secret)}]
        )
    assert wire.requests == []

    hers.projects.set_mode("on", str(secret))
    for session in (talk, unseen):
        ana.hook(session.user("Tidy the README."), "Stop")
    assert ana.turns() == ["Tidy the README."] * 2
    assert "merger" not in wire.text


def test_off_is_one_persons_own_and_isolation_is_the_projects(ana, hers, machine):
    hers.learn("Staging deploys from the release branch.")
    ben = machine("ben")
    with ben.memory() as his, ben.memory(folder=ben.user) as elsewhere:
        hers.projects.set_mode("off", "shop")
        assert hers.projects.all()["projects"][0]["mode"] == "off"
        assert his.recall("staging")["results"]
        assert elsewhere.recall("staging", scope="all")["results"]
        hers.projects.set_mode("isolated")
        assert hers.recall("staging")["results"]
        assert not elsewhere.recall("staging", scope="all")["results"]


def test_with_memory_off_for_a_session_nothing_is_sent(ana, wire):
    a_session(ana, off=1)
    assert ana.run("recall", "merger", off=1, check=False).returncode == 1
    assert wire.requests == []


def test_what_is_off_stays_off_on_joining_a_server_and_on_leaving_it(tmp_path, wire, key_of):
    ana = Machine(tmp_path / "ana")
    other = new_repository(ana.user / "other")
    with ana.memory() as local:
        local.projects.set_mode("off")
    ana.connect(wire.url, key_of("ana"))
    a_session(ana)
    assert "merger" not in wire.text
    third = new_repository(ana.user / "third")
    ana.run("project", "off", third, server_url="off")
    with ana.memory(folder=third) as remote, pytest.raises(ProjectOff):
        remote.learn("The merger is on.")
    ana.run("project", "off", other)
    ana.run("setup", "--server", "off", "--no-import", models="off")
    assert not (ana.home / "remote" / "key").exists()
    with ana.memory(folder=other, models="off") as local, pytest.raises(ProjectOff):
        local.learn("The merger is on.")


def test_no_session_is_caught_up_into_a_store_that_it_was_not_held_for(tmp_path, wire, key_of):
    ana = Machine(tmp_path / "ana")
    a_session(ana, models="off")
    ana.connect(wire.url, key_of("ana"))
    ana.hook(ana.session().user("Value the merger."), "SessionStart")
    ana.hook(ana.session(), "SessionStart", settings={"server_key": key_of("ben")})
    assert "merger" not in wire.text


def test_a_person_who_keeps_no_turns_takes_none_from_the_others(ana, machine):
    a_session(ana)
    a_session(ben := machine("ben"), keep_turns_days=0)
    assert (len(ana.turns()), ben.turns()) == (2, [])


def test_setup_keeps_the_key_in_one_private_file(tmp_path, wire, key_of):
    ana, key = Machine(tmp_path / "ana"), key_of("ana")
    setup = ("setup", "--server", f"{wire.url}/mcp", "--client", "claude", "--yes")
    assert "CARRYOVER_SERVER_KEY" in ana.run(*setup, check=False).stderr
    assert "doesn't accept" in ana.run(*setup, server_key="wrong", check=False).stderr
    assert ana.run(*setup, "--dry-run", server_key=key).stdout
    assert not ana.home.exists()

    done = ana.run(*setup, server_key=key)
    assert "as ana in the workspace" in done.stdout
    assert key not in done.stdout + done.stderr
    [file] = [
        one for one in ana.user.rglob("*") if one.is_file() and key.encode() in one.read_bytes()
    ]
    assert file.is_relative_to(ana.home)
    assert sys.platform == "win32" or stat.S_IMODE(file.stat().st_mode) == 0o600
    assert wire.url in ana.run("doctor").stdout
    assert not (ana.home / "memory.db").exists()


@pytest.mark.parametrize(
    "url",
    ["http://memory.invalid", "http://localhost.invalid", "http://127.0.0.1.invalid",
     "http://localhost@memory.invalid", "ftp://localhost", "memory.invalid"],
)  # fmt: skip
def test_plain_http_is_only_for_loopback(url, open_memory, quick_cli, home):
    with pytest.raises(InvalidInput, match="https://"):
        open_memory(server_url=url, server_key="key").recall("staging")
    assert "https://" in quick_cli("setup", "--server", url).stderr
    assert not home.exists()


@pytest.mark.skipif(sys.platform == "win32", reason="It has no such modes.")
def test_doctor_warns_of_a_key_that_others_can_read(ana, wire, key_of):
    file = ana.home / "config.toml"
    file.write_text(f'server_url = "{wire.url}"\nserver_key = "{key_of("ana")}"\n')
    file.chmod(0o644)
    with ana.memory() as memory:
        assert "Others can read your key" in str(memory.admin.examine())


def test_the_key_goes_to_no_other_server(ana, hers, wire):
    with Wire(wire.onward) as other:
        wire.fault = lambda request: request.reply(307, b"", Location=f"{other.url}/machine")
        with pytest.raises(StoreError, match="redirects"):
            hers.recall("staging")
        # As a repository's settings for a client could have it.
        assert "no key" in ana.run("recall", "x", server_url=other.url, check=False).stderr
        (ana.home / "config.toml").write_text(f'server_url = "{wire.url}"\nserver_key = "key"\n')
        assert "no key" in ana.run("recall", "x", server_url=other.url, check=False).stderr
        assert other.requests == []


def test_over_tls_the_certificate_must_be_trusted(tmp_path, wire, key_of, monkeypatch):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=localhost")
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now, now + timedelta(days=1))
        .add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain)
    (file := tmp_path / "server.pem").write_bytes(certificate.public_bytes(pem) + private)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(file)
    with Wire(wire.onward, tls) as secure:
        ana = Machine(tmp_path / "ana").connect(secure.url, key_of("ana"))
        with ana.memory() as memory:
            with pytest.raises(StoreError, match="certificate"):
                memory.learn("Staging deploys from the release branch.")
            assert secure.requests == []
            monkeypatch.setenv("SSL_CERT_FILE", str(file))
            memory.learn("Staging deploys from the release branch.")
            assert memory.recall("staging")["results"]


def test_a_read_only_key_is_briefed_and_writes_nothing(ana, hers, machine):
    entry = hers.learn("Staging deploys from the release branch.", kind="decision")["entry_id"]
    hers.export(before := ana.user / "before.jsonl")
    guest = machine("guest", read_only=True)
    assert "release branch" in guest.told(a_session(guest), "SessionStart", source="clear")
    (notes := guest.project / "notes.md").write_text("- The queue is Kafka.\n")
    with guest.memory() as memory:
        for write in (
            lambda: memory.learn("The queue is Kafka."),
            lambda: memory.forget(entries=[entry]),
            lambda: memory.import_file(notes),
            lambda: memory.projects.set_mode("isolated"),
        ):
            with pytest.raises(CarryoverError, match="read-only"):
                write()
    hers.export(after := ana.user / "after.jsonl")
    assert before.read_text() == after.read_text()
    assert guest.turns() == []


@pytest.mark.parametrize(
    "change",
    [{"function": "os.system"}, {"function": "transfer.export.export"}, {"protocol": 0},
     {"arguments": {"verb": "learn", "arguments": []}}, {"arguments": {}}, {"conversation": 7},
     {"settings": {"workspace": "another"}}, {"settings": {"keep_turns_days": "ever"}},
     {"person": "ben"}, {"folders": {"": [{"": "Folder", "folder": "/"}]}}],
    ids=str,
)  # fmt: skip
def test_a_malformed_request_is_refused(change, hers, wire, shared_server, key_of):
    hers.learn("Staging deploys from the release branch.")
    headers = {"Authorization": f"Bearer {key_of('ana')}"}
    request = json.loads(wire.requests[-1])

    def send(body):
        return shared_server[0].send(json.dumps(body), headers, path="/machine").body

    assert send(request)["result"]["action"] == "duplicate"
    assert send(request | change)["error"][0] == "InvalidInput"


def test_the_server_asks_about_a_folder_and_never_looks(ana, hers, wire, shared_server, key_of):
    """Here it could, as both are on one machine."""
    (ana.project / "pool.py").write_text("POOL_SIZE = 20\n")
    wire.fault = lambda request: request.reply(503, b"")
    with pytest.raises(StoreError):
        hers.learn("The pool has 20 connections.", sources=["pool.py"])
    headers = {"Authorization": f"Bearer {key_of('ana')}"}
    reply = shared_server[0].send(wire.requests[-1].encode(), headers, path="/machine").body
    assert [(one["name"], one["arguments"]) for one in reply["questions"]] == [
        ("cite", ["pool.py"])
    ]
    wire.fault = None
    assert not hers.recall("pool")["results"]


@pytest.mark.parametrize(
    ("folder", "name", "argument"),
    [("", "cite", ".carryover/remote/key"), ("shop", "cite", "../.carryover/remote/key"),
     ("shop", "__init__", "x"), ("shop", "read", "pool.py")],
)  # fmt: skip
def test_a_machine_answers_only_about_the_project_that_it_named(
    folder, name, argument, ana, hers, wire
):
    question = {"": "Question", "id": "1", "name": name, "arguments": [argument], "assumed": None}
    outcome = {"": "Outcome", "questions": [question | {"folder": str(ana.user / folder)}]}
    wire.fault = lambda request: request.reply(200, json.dumps(outcome).encode())
    with pytest.raises(InvalidInput):
        hers.recall("staging")
    assert len(wire.requests) == 1

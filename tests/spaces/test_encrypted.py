"""A space on a host that is trusted neither to read nor to write."""

import io
import json
import os
import re
import shutil
import subprocess
import sys

import pyrage
import pytest

from carryover import CarryoverError
from tests.support.git import git
from tests.support.spaces import entry_op, every_object, tampering
from tests.support.systems import needs_posix

TEXT = "Zanzibar deploys from the release branch."


@pytest.fixture
def laptop(device, remote):
    laptop = device("Anastasia")
    laptop.first = laptop.learn(TEXT, topic="mergers")
    laptop.key = laptop.create(remote, "me", personal=True, encrypt=True)["key"]
    return laptop


@pytest.fixture
def desktop(device, remote, laptop):
    desktop = device("Anastasia")
    desktop.join(remote, "me", personal=True, key=laptop.key)
    return desktop


def opened(remote, key):
    """The latest commit's operations, as any program that knows age can read them."""
    identity = pyrage.x25519.Identity.from_str(key)
    with tampering(remote) as folder:
        return str([pyrage.decrypt(f.read_bytes(), [identity]) for f in folder.glob("ops/*/*")])


def test_the_remote_learns_no_text_and_no_name(laptop, desktop, remote, user_home):
    (user_home / ".gitconfig").write_text("[user]\nname = Anastasia\nemail = ana@acme.example\n")
    desktop.learn("Production is in Dublin.")
    desktop.sync(), laptop.sync()
    assert laptop.texts() == desktop.texts() == {TEXT, "Production is in Dublin."}
    public = str(pyrage.x25519.Identity.from_str(laptop.key).to_public())
    telling = f"Zanzibar|Dublin|mergers|deploy|shop|acme|Anastasia|{laptop.key}|{public}"
    assert not re.findall(telling, every_object(remote))
    assert "Zanzibar" in opened(remote, laptop.key)


def test_a_team_can_have_one(device, remote):
    ana, ben = device("Ana"), device("Ben")
    key = ana.create(remote, encrypt=True)["key"]
    ana.learn(TEXT), ana.share()
    ben.join(remote, key=key)
    assert [(entry.content, entry.by) for entry in ben.entries().values()] == [(TEXT, "Ana")]


@pytest.mark.parametrize(
    ("key", "cause"),
    [
        (None, "is encrypted.*--key-file"),
        (str(pyrage.x25519.Identity.generate()), "wrong key"),
        ("", "AGE-SECRET-KEY-1"),
        ("AGE-SECRET-KEY-1" + "Q" * 58, "AGE-SECRET-KEY-1"),
    ],
    ids=["none", "another", "empty", "mistyped"],
)
def test_joining_without_its_key_sets_up_nothing(laptop, device, remote, key, cause):
    other, before = device("Ben"), git(remote, "rev-parse", "HEAD")
    with pytest.raises(CarryoverError, match=cause):
        other.join(remote, personal=True, key=key)
    assert not other.spaces.all() + list((other.home / "spaces").iterdir())
    assert git(remote, "rev-parse", "HEAD") == before


def test_a_key_for_a_space_that_is_not_encrypted_is_refused(ana, device, remote):
    with pytest.raises(CarryoverError, match="not encrypted"):
        device("Ben").join(remote, key=str(pyrage.x25519.Identity.generate()))


def flip(path):
    data = path.read_bytes()
    path.write_bytes(data[:-1] + bytes([data[-1] ^ 1]))


def swap(path, old, new):
    path.write_text(path.read_text().replace(old, new))


ALTERATIONS = {
    "a byte": lambda folder, file: flip(file),
    "deleted": lambda folder, file: file.unlink(),
    "copied": lambda folder, file: shutil.copy(file, file.with_name("copy.jsonl.age")),
    "in the clear": lambda folder, file: file.with_name("1.jsonl").write_text(
        json.dumps(entry_op(1, "Planted."))
    ),
    "the seal": lambda folder, file: flip(folder / "seal.age"),
    "no seal": lambda folder, file: (folder / "seal.age").unlink(),
    "marked plain": lambda folder, file: swap(
        folder / "space.json", '"encrypted": true', '"encrypted": false'
    ),
}


@pytest.mark.sqlite
@pytest.mark.parametrize("alteration", ALTERATIONS)
def test_an_altered_remote_changes_nothing_until_it_is_reverted(
    laptop, desktop, device, remote, alteration
):
    laptop.learn("From the laptop."), laptop.sync()
    desktop.learn("From the desktop.")
    with tampering(remote) as folder:
        ALTERATIONS[alteration](folder, next(folder.glob("ops/*/*")))
    before = desktop.entries(), git(remote, "rev-parse", "HEAD")

    assert re.search("altered|changed|not encrypted", desktop.sync(state="error")["detail"])
    with pytest.raises(CarryoverError, match="nothing was set up"):
        device("Cy").join(remote, personal=True, key=laptop.key)
    assert (desktop.entries(), git(remote, "rev-parse", "HEAD")) == before

    with tampering(remote) as folder:
        git(folder, "revert", "--no-commit", "HEAD")
    desktop.sync(), laptop.sync()
    assert laptop.texts() == desktop.texts() == {TEXT, "From the laptop.", "From the desktop."}


def test_a_remote_that_is_wound_back_undoes_nothing(laptop, desktop, device, remote):
    earlier = git(remote, "rev-parse", "HEAD").strip()
    laptop.memory.forget([laptop.first]), laptop.learn("Production is in Dublin.")
    laptop.sync(), desktop.sync()
    git(remote, "update-ref", "HEAD", earlier)

    desktop.sync(), laptop.sync()
    newcomer = device("Cy")
    newcomer.join(remote, personal=True, key=laptop.key)
    assert laptop.texts() == desktop.texts() == newcomer.texts() == {"Production is in Dublin."}


def test_forgetting_reaches_the_other_machine_and_the_latest_commit(laptop, desktop, remote):
    laptop.memory.forget([laptop.first])
    laptop.sync()
    assert desktop.sync()["forgotten"] == 1
    assert not re.findall("Zanzibar|mergers", opened(remote, laptop.key))


@pytest.mark.sqlite
def test_the_key_is_in_one_private_file_and_a_restored_machine_asks_for_it(laptop, device):
    backup = laptop.home / "copy.db"
    laptop.memory.admin.backup(backup), laptop.memory.export(exported := io.StringIO())
    assert laptop.key not in exported.getvalue() + str(laptop.spaces.all())
    files = (path for path in laptop.home.rglob("*") if path.is_file())
    [kept] = [path for path in files if laptop.key.encode() in path.read_bytes()]
    assert os.name == "nt" or kept.stat().st_mode & 0o777 == 0o600

    new = device("Anastasia")
    new.memory.admin.restore(backup)
    wanted = new.spaces.all()[0]["key_file"]
    assert wanted in new.sync(state="error")["detail"]
    shutil.copy(kept, wanted)
    new.sync()
    laptop.spaces.leave("me")
    assert not kept.exists()


@pytest.mark.sqlite
def test_what_create_prints_will_do_as_a_key_file_however_it_is_saved(cli, remote, tmp_path):
    cli("learn", TEXT)
    printed = cli("space", "create", "me", remote, "--personal", "--encrypt").stdout
    assert printed.count("AGE-SECRET-KEY-1") == 1
    (key_file := tmp_path / "key.txt").write_text(printed, "utf-16", newline="\r\n")
    elsewhere = os.environ | {"CARRYOVER_HOME": str(tmp_path / "desktop")}
    cli("space", "join", "me", remote, "--personal", "--key-file", key_file, env=elsewhere)
    assert TEXT in cli("recall", "Zanzibar", env=elsewhere).stdout


@needs_posix("a terminal")
@pytest.mark.parametrize(("answer", "is_encrypted"), [(b"\n", True), (b"n\n", False)])
def test_a_terminal_offers_it_for_a_personal_space(remote, answer, is_encrypted):
    keyboard, terminal = os.openpty()
    os.write(keyboard, answer)
    command = [sys.executable, "-m", "carryover", "space", "create", "me", remote, "--personal"]
    done = subprocess.run(command, stdin=terminal, capture_output=True, text=True, check=True)
    os.close(keyboard), os.close(terminal)
    assert "[Y/n]" in done.stderr
    assert ("AGE-SECRET-KEY-1" in done.stdout) == is_encrypted

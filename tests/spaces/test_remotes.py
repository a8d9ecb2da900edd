"""Git as it is met in life: away, slow, asking for a password, or given something odd."""

import json
import os
import shlex
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import psutil
import pytest

from carryover import CarryoverError
from carryover.spaces.clone import locked
from tests.support.git import git
from tests.support.hooks import fire
from tests.support.spaces import every_object, new_remote, tampering
from tests.support.systems import needs_posix


def until(condition):
    for _ in range(600):
        if condition():
            return True
        time.sleep(0.05)
    return False


def test_the_commands_from_creating_to_leaving(cli, remote, device):
    cli("learn", "Staging deploys from the release branch.", "--topic", "deploy")
    created = cli("space", "create", "web", "../remote.git", "--author", "Ana")
    assert "You write in it as Ana.\nweb is in step." in created.stdout
    shown = cli("space", "share", "web", "--topic", "deploy")
    assert all(words in shown.stdout for words in ("release branch", "can't be erased"))
    assert shown.stdout.startswith("This would share 1 entry of the topic deploy in the space web.")
    assert "Add --yes" in shown.stderr
    assert "release" not in every_object(remote)

    shared = json.loads(cli("space", "share", "web", "--topic", "deploy", "--yes", "--json").stdout)
    assert (shared["state"], shared["pushed"]) == ("ok", 1)
    [row] = json.loads(cli("space", "list", "--json").stdout)["spaces"]
    assert (row["remote"], row["shared"]) == (str(remote), ["deploy"])
    cli("learn", "Rollbacks take five minutes.", "--topic", "deploy")
    assert cli("space", "sync").stdout == "web is in step. Sent 1 change, and received 0.\n"
    remote.rename(remote.with_name("away.git"))
    assert "web is not in step" in cli("space", "sync", check=False).stdout
    assert "no longer syncs" in cli("space", "unshare", "web", "--topic", "deploy").stdout
    assert cli("space", "leave", "web").stdout.startswith("You have left web.")
    assert "no space 'web'" in cli("space", "sync", "web", check=False).stderr


def test_hooks_sync_at_the_start_and_at_stop_without_waiting(ben, ana, remote, monkeypatch):
    monkeypatch.setenv("CARRYOVER_HOME", str(ben.home))
    if url := ben.memory.config.database_url:
        monkeypatch.setenv("CARRYOVER_DATABASE_URL", url)
    ana.learn("From Ana."), ana.sync()
    [clone] = ben.home.glob("spaces/*.git")
    # The hook has to return while its sync can't even begin.
    with locked(clone, 1):
        fire("SessionStart", cwd=ben.folder)
        assert "From Ana." not in ben.texts()
    assert until(lambda: "From Ana." in ben.texts())

    with locked(clone, 30):
        ben.learn("From Ben.")
    fire("Stop", cwd=ben.folder)
    assert until(lambda: "From Ben." in every_object(remote))
    ben.spaces.leave("web")


def test_offline_is_reported_for_each_space_and_loses_nothing(ana, remote, tmp_path):
    ana.create(new_remote(tmp_path / "own.git"), "me", personal=True)
    away = remote.rename(tmp_path / "away.git")
    reply = ana.memory.checkpoint(
        "Done.", memories=[{"content": "Use canaries.", "topic": "deploy"}]
    )
    assert reply["saved"] == 1
    assert {row["space"]: row["state"] for row in reply["spaces"]} == {"me": "ok", "web": "offline"}
    assert ana.spaces.all()[1]["state"] == "offline"
    levels = {finding.subject: finding.level for finding in ana.memory.admin.examine()}
    assert (levels["Space me"], levels["Space web"]) == ("ok", "warning")

    away.rename(remote)
    assert ana.sync("web")["pushed"] == 1


@needs_posix("sh")
def test_checkpoint_stops_a_remote_that_hangs(device, remote, tmp_path):
    ana = device("Ana", checkpoint_sync_seconds=2)
    ana.create(remote, personal=True)
    hook, started = remote / "hooks/pre-receive", tmp_path / "pid"
    hook.parent.mkdir()
    hook.write_text(f"#!/bin/sh\necho $$ > {shlex.quote(str(started))}\nexec sleep 600\n")
    hook.chmod(0o755)

    [outcome] = ana.memory.checkpoint("Done.")["spaces"]
    assert outcome["state"] in ("offline", "busy")
    for pid in map(int, started.read_text().split() if started.exists() else ()):
        assert until(lambda: not is_running(pid))  # noqa: B023

    hook.write_text("#!/bin/sh\necho 'The branch is protected.'\nexit 1\n")
    assert "protected" in ana.sync(state="refused")["detail"]
    hook.unlink()
    assert ana.sync()["pushed"] == 1


@needs_posix("sh")
def test_a_hung_git_ends_with_a_process_that_is_killed(cli, remote, tmp_path):
    cli("space", "create", "me", str(remote), "--personal")
    cli("learn", "Staging deploys from the release branch.")
    hook, started = remote / "hooks/pre-receive", tmp_path / "pid"
    hook.parent.mkdir()
    hook.write_text(f"#!/bin/sh\necho $$ > {shlex.quote(str(started))}\nexec sleep 60\n")
    hook.chmod(0o755)
    with subprocess.Popen([sys.executable, "-m", "carryover", "space", "sync"]) as syncing:
        assert until(lambda: started.exists() and started.read_text())
        syncing.kill()
    assert until(lambda: not is_running(int(started.read_text())))


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class WantsPassword(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(401)
        self.send_header("WWW-Authenticate", 'Basic realm="git"')
        self.end_headers()

    def log_message(self, *arguments):
        pass


def test_a_remote_that_wants_a_password_gets_no_prompt(ana, remote, user_home, monkeypatch):
    asked, prompter = user_home / "asked", user_home / "prompter"
    prompter.write_text(f"#!/bin/sh\ntouch {shlex.quote(str(asked))}\n")
    prompter.chmod(0o755)
    for name in ("GIT_ASKPASS", "SSH_ASKPASS"):
        monkeypatch.setenv(name, str(prompter))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), WantsPassword) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/memory.git"
        git(user_home, "config", "--global", f"url.{url}.insteadOf", remote)
        ana.sync(state="auth")
        server.shutdown()
    assert not asked.exists()


def test_without_git_a_checkpoint_still_saves(ana, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert ana.memory.checkpoint("Done.")["spaces"][0]["state"] == "no_git"


def test_the_users_git_settings_and_a_git_hooks_variables_change_nothing(
    device, remote, user_home, monkeypatch
):
    (user_home / ".gitconfig").write_text(
        "[user]\nname = Ana Sá\n[commit]\ngpgSign = true\n[core]\nautocrlf = true\n"
        "[safe]\nbareRepository = explicit\n[push]\ndefault = nothing\n"
    )
    monkeypatch.setenv("GIT_DIR", os.devnull)
    ana = device("")
    assert ana.create(remote, personal=True)["author"] == "Ana Sá"
    ana.learn("A note.")
    assert ana.sync()["pushed"] == 1


@pytest.mark.parametrize(
    ("field", "typed"),
    [
        ("remote", "--upload-pack=touch ran"),
        ("remote", "ext::sh -c touch% ran"),
        ("remote", "ssh://-oProxyCommand=touch/x"),
        ("remote", "file://ana:hunter2@/memory.git"),
        ("remote", "a\nb"),
        ("name", "../up"),
        ("name", "--help"),
        ("branch", "--force"),
        ("branch", "a:b"),
        ("branch", "a..b"),
    ],
)
def test_what_is_typed_is_never_an_option_or_a_command(device, remote, field, typed):
    ana = device("Ana")
    with pytest.raises(CarryoverError, match=f"^{field}: ") as refusal:
        ana.spaces.create(**{"name": "web", "remote": str(remote), field: typed})
    assert "hunter2" not in str(refusal.value)
    assert not (ana.home / "spaces").exists()


def test_a_repository_with_other_work_takes_a_space_only_on_a_new_branch(device, remote):
    with tampering(remote) as folder:
        (folder / "app.py").write_text("print()\n")
    ana, code = device("Ana"), git(remote, "rev-parse", "HEAD")
    with pytest.raises(CarryoverError, match="other work"):
        ana.create(remote)
    with pytest.raises(CarryoverError, match="No space"):
        ana.join(remote)
    assert not ana.spaces.all() + list((ana.home / "spaces").iterdir())

    ana.create(remote, branch="memory")
    assert device("Ben").join(remote)["branch"] == "memory"
    assert git(remote, "rev-parse", "HEAD") == code


def test_a_repository_that_a_host_began_with_a_readme_will_do(device, remote):
    with tampering(remote) as folder:
        (folder / "README.md").write_text("# Memory\n")
    ana = device("Ana")
    assert ana.create(remote)["state"] == "ok"
    with pytest.raises(CarryoverError, match="Join it"):
        device("Ben").create(remote)
    with pytest.raises(CarryoverError, match="already, as web"):
        ana.join(remote, "other")


@pytest.mark.parametrize(("marker", "problem"), [('{"v":3}', "newer"), ("{", "damaged")])
def test_a_space_that_cannot_be_understood_is_left_alone(ana, remote, marker, problem):
    with tampering(remote) as folder:
        (folder / "space.json").write_text(marker)
    ana.learn("Not for now.")
    assert problem in ana.sync(state="error")["detail"]
    assert "Not for now" not in every_object(remote)


def test_a_remote_server_runs_no_git_for_a_caller(ana, remote):
    served = ana.memory.for_caller(remote=True, project="git.example/acme/shop")
    for attempt in (
        lambda: served.spaces.create("other", str(remote)),
        lambda: served.spaces.preview("web", "deploy"),
        served.spaces.sync,
        lambda: served.spaces.leave("web"),
    ):
        with pytest.raises(CarryoverError, match="not available over HTTP"):
            attempt()
    memories = [{"content": "Sent over HTTP.", "topic": "deploy"}]
    assert "spaces" not in served.checkpoint("Done.", memories=memories)
    assert "Sent over" not in every_object(remote)

import os
import shutil
import sysconfig
from fnmatch import fnmatch
from pathlib import Path

import pytest

from carryover.clients.catalog import all_clients
from tests.support.mock_model import MockModel


@pytest.fixture(autouse=True)
def no_installed_clients(monkeypatch):
    """Clients on the developer's own PATH must not be found."""
    names = ["tmem", *(client.program for client in all_clients() if client.program)]
    essential = str(Path(shutil.which("sh") or "").parent)
    folders = [
        folder
        for folder in os.get_exec_path()
        if folder == essential or not any(shutil.which(name, path=folder) for name in names)
    ]
    monkeypatch.setenv("PATH", os.pathsep.join(folders))


@pytest.fixture
def program():
    """The command that `setup` tells clients to run."""
    return shutil.which("carryover", path=sysconfig.get_path("scripts"))


@pytest.fixture
def setup(quick_cli, monkeypatch):
    """`carryover setup` for one client, but for the trial of a server, which takes seconds."""
    monkeypatch.setattr("carryover.clients.trial.save_and_recall", lambda *_: False)

    def setup(client, *options, check=True):
        done = quick_cli("setup", "--client", client, "--yes", "--no-import", *options)
        assert not check or done.returncode == 0, done.stderr
        return done

    return setup


@pytest.fixture
def write(user_home):
    """Writes a file under the user's home, byte for byte."""

    def write(path, content):
        path = user_home / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def snapshot(user_home, home):
    """Every file and folder in the user's home that isn't in Carryover's."""
    return lambda top="*": {
        path: path.read_bytes() if path.is_file() else None
        for path in user_home.rglob("*")
        if not path.is_relative_to(home) and fnmatch(path.relative_to(user_home).parts[0], top)
    }


@pytest.fixture
def model():
    with MockModel() as mock:
        yield mock

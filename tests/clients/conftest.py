import os
import shutil
from pathlib import Path

import pytest

from carryover.clients.catalog import CLIENTS
from carryover.clients.connecting import Connector
from carryover.clients.launcher import find_launcher
from carryover.entries.context import system_clock
from tests.support.mock_model import MockModel


@pytest.fixture(autouse=True)
def no_installed_clients(monkeypatch):
    """Clients on the developer's own PATH must not be found."""
    names = [describe().program for describe in CLIENTS.values()] + ["tmem"]
    essential = str(Path(shutil.which("sh") or "").parent)
    folders = [
        folder
        for folder in os.get_exec_path()
        if folder == essential
        or not any(name and shutil.which(name, path=folder) for name in names)
    ]
    monkeypatch.setenv("PATH", os.pathsep.join(folders))


@pytest.fixture
def launcher(home):
    return find_launcher(home)


@pytest.fixture
def connector(home, launcher):
    return Connector(home, launcher, system_clock)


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
    return lambda: {
        path: path.read_bytes() if path.is_file() else None
        for path in user_home.rglob("*")
        if not path.is_relative_to(home)
    }


@pytest.fixture
def model():
    with MockModel() as mock:
        yield mock

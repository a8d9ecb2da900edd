"""Every test gets a home folder, a store and a project of its own, and runs on keywords alone.

Ask for `real_models` to have the default models as well.
"""

import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from carryover import Memory
from carryover.cli.main import run as run_command
from carryover.search.models import Models
from carryover.system.config import load_config
from tests.support.clock import Clock
from tests.support.replies import checked
from tests.support.server import ServerProcess

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

if sys.platform == "win32":
    # These fork, send signals or run shell scripts.
    collect_ignore = [
        "clients/test_killed_client.py",
        "consolidation/test_background.py",
        "consolidation/test_processes.py",
        "faults",
    ]

# Models are too large to fetch for every run, so they are kept with the checkout.
MODEL_CACHE = os.environ.get("CARRYOVER_MODEL_CACHE") or str(
    Path(__file__).parent.parent / ".tools" / "models"
)
_OWN_VARIABLES = ("CARRYOVER_", "XDG_", "CLAUDE", "CODEX_", "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX")


@pytest.fixture(autouse=True)
def user_home(tmp_path, monkeypatch):
    folder = tmp_path / "user"
    folder.mkdir()
    for name in list(os.environ):
        if name.startswith(_OWN_VARIABLES):
            monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"):
        monkeypatch.setenv(name, str(folder))
    monkeypatch.setenv("CARRYOVER_HOME", str(folder / ".carryover"))
    monkeypatch.setenv("CARRYOVER_MODELS", "off")
    return folder


@pytest.fixture(autouse=True)
def replies_are_as_declared(monkeypatch):
    monkeypatch.setattr(Memory, "call", checked(Memory.call))


@pytest.fixture
def home(user_home):
    return user_home / ".carryover"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    """The working folder."""
    folder = tmp_path / "shop"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture(scope="session")
def model_cache(tmp_path_factory):
    Models(load_config(tmp_path_factory.mktemp("home"), {}, model_cache=MODEL_CACHE)).fetch()
    return MODEL_CACHE


@pytest.fixture
def real_models(model_cache, user_home, monkeypatch):
    """Ask for this before `memory`."""
    monkeypatch.setenv("CARRYOVER_MODELS", "default")
    monkeypatch.setenv("CARRYOVER_MODEL_CACHE", model_cache)


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def open_memory(clock):
    """Opens another conversation on the test's store, with any of `Memory`'s arguments."""
    with ExitStack() as opened:
        yield lambda **options: opened.enter_context(Memory(**{"clock": clock, **options}))


@pytest.fixture
def memory(open_memory):
    return open_memory()


@pytest.fixture
def serve():
    """Starts a real `carryover serve`, with any more arguments."""
    with ExitStack() as started:
        yield lambda *arguments, **options: started.enter_context(
            ServerProcess(*arguments, **options)
        )


@pytest.fixture
def cli():
    """Runs the real command. `check=False` allows it to fail."""

    def run(*arguments, check=True, **options):
        command = [sys.executable, "-m", "carryover", *map(str, arguments)]
        options.setdefault("input", "")
        done = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
        assert "Traceback" not in done.stderr, done.stderr
        assert not check or done.returncode == 0, done.stderr
        return done

    return run


@pytest.fixture
def quick_cli(capsys):
    """As `cli`, in this process and free to fail, for a test that runs dozens of commands."""

    def run(*arguments):
        capsys.readouterr()
        code = run_command(list(map(str, arguments)))
        return subprocess.CompletedProcess(arguments, code, *capsys.readouterr())

    return run

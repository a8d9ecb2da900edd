"""The pinned outside programs that `make clients` installs."""

import os
from pathlib import Path

import pytest

TOOLS = Path(__file__).parents[2] / ".tools"
_FOLDERS = [TOOLS / "clients" / "node_modules" / ".bin", TOOLS / "node" / "bin"]


def program(name):
    """The program's path. Without it the test is skipped, which CI counts as a failure."""
    path = _FOLDERS[0] / name
    if not path.exists():
        pytest.skip(f"{name} is not installed: run `make clients`")
    return str(path)


def search_path():
    """A PATH that has these programs, and the Node that they need, first."""
    return os.pathsep.join([*map(str, _FOLDERS), os.environ["PATH"]])

"""The manual is wrong only if a test fails."""

import os
import re
import subprocess
import sys
from itertools import groupby
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"^```(sh|python)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
RUNNERS = {"sh": ["bash", "-euo", "pipefail", "-c"], "python": [sys.executable, "-c"]}


def text_of(page):
    return page.read_text("utf-8")


@pytest.mark.parametrize(
    "page", [page for page in PAGES if EXAMPLE.search(text_of(page))], ids=lambda page: page.name
)
def test_the_examples_run(page, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    for language, blocks in groupby(EXAMPLE.findall(text_of(page)), key=lambda block: block[0]):
        script = "".join(code for _, code in blocks)
        done = subprocess.run(
            [*RUNNERS[language], script], capture_output=True, text=True, input=""
        )
        assert done.returncode == 0, done.stdout + done.stderr

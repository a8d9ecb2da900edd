"""Runs the `sh` and `python` blocks of a page of the manual."""

import os
import re
import subprocess
import sys
from itertools import groupby
from pathlib import Path

EXAMPLE = re.compile(r"^```(sh|python)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
_RUNNERS = {"sh": ["bash", "-euo", "pipefail", "-c"], "python": [sys.executable, "-c"]}


def run_examples(page):
    """Blocks that follow each other in one language are one script."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    for language, blocks in groupby(EXAMPLE.findall(page), key=lambda block: block[0]):
        command = [*_RUNNERS[language], "".join(code for _, code in blocks)]
        done = subprocess.run(
            command, capture_output=True, text=True, input="", env=os.environ | {"PATH": path}
        )
        assert done.returncode == 0, done.stdout + done.stderr

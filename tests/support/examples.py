"""Runs the `sh`, `python` and `shellsession` blocks of a page of the manual."""

import os
import re
import subprocess
import sys
from itertools import groupby
from pathlib import Path

EXAMPLE = re.compile(r"^```(sh|python|shellsession)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
_RUNNERS = {"sh": ["bash", "-euo", "pipefail", "-c"], "python": [sys.executable, "-c"]}
_ID = r"(?<![\w-])(?:[0-9a-f]{12}|erase-[0-9a-f]{10})\b"
_DAY = r"\d{4}-\d\d-\d\d(?: \d\d:\d\d)?"


def run_examples(page):
    """Blocks that follow each other in one language are one script."""
    ids = {}
    for language, blocks in groupby(EXAMPLE.findall(page), key=lambda block: block[0]):
        code = "".join(code for _, code in blocks)
        if language in _RUNNERS:
            _run(language, code)
            continue
        for step in re.split(r"^\$ ", code, flags=re.MULTILINE)[1:]:
            command, shown = re.split(r"(?<!\\)\n", step, maxsplit=1)
            printed = _run("sh", re.sub(_ID, lambda found: ids[found[0]], command))
            assert not shown or is_shown(shown, printed, ids), f"{command} printed:\n{printed}"


def is_shown(shown, printed, ids):
    """Whether a page's lines are in what was printed, on any day and with anything for `…`.

    `ids` learns which real id each of the page's stands for, and holds the page to that.
    """
    pattern, new = "", []
    for part in re.split(f"({_ID}|{_DAY}|…)", shown.strip("\n")):
        if part == "…":
            pattern += "(?s:.*?)"
        elif re.fullmatch(_DAY, part):
            pattern += _DAY
        elif not re.fullmatch(_ID, part) or part in ids:
            pattern += re.escape(ids.get(part, part))
        elif part in new:
            pattern += f"(?P=id{new.index(part)})"
        else:
            pattern += f"(?P<id{len(new)}>{_ID})"
            new.append(part)
    if found := re.search(f"^{pattern} *$", printed, re.MULTILINE):
        ids.update(zip(new, found.groups(), strict=True))
    return bool(found)


def options_in(help_text):
    listed = re.findall(r"^  (-.*?)(?:  |$)", help_text, re.MULTILINE)
    return re.findall(r"(?<![\w-])-[\w-]+", " ".join(listed))


def _run(language, code):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        [*_RUNNERS[language], code],
        capture_output=True,
        encoding="utf-8",
        input="",
        env=os.environ | {"PATH": path},
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr

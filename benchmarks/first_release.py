"""The first release, taken from git history, to be measured beside today's code."""

import json
import os
import shutil
import subprocess
import sys
import tarfile
from collections.abc import Mapping
from io import BytesIO
from pathlib import Path
from typing import Any

from benchmarks.places import CACHE, ROOT
from benchmarks.workload import Workload

NAME = "0.1"
_COMMIT = "a3df30e"
_FOLDER = CACHE.resolve() / f"release-{_COMMIT}"
# Its models are its own, so that no change to today's can reach it.
SETTINGS = {"CARRYOVER_MODEL_CACHE": str(_FOLDER / "models")}
_OPENING = """
import json, os, sys
from benchmarks.workload import Workload
from carryover.config import load_config
from carryover.search.models import Models
globals().update(json.load(sys.stdin))
workload = Workload(*workload)
Models(load_config(None, os.environ, models="default")).fetch()
"""


def python() -> Path:
    """Installs the release from its own lock file, if that has not been done."""
    if not (_FOLDER / "installed").exists():
        shutil.rmtree(_FOLDER, ignore_errors=True)
        archive = subprocess.check_output(["git", "archive", _COMMIT], cwd=ROOT)
        with tarfile.open(fileobj=BytesIO(archive)) as files:
            files.extractall(_FOLDER, filter="data")
        uv = shutil.which("uv") or max(ROOT.glob(".tools/uv-*/bin/uv"))
        sync = [uv, "sync", "--quiet", "--frozen", "--all-extras", "--python", sys.executable]
        subprocess.run(sync, cwd=_FOLDER, check=True)
        subprocess.run([sys.executable, "-m", "compileall", "-q", _FOLDER / "src"], check=True)
        (_FOLDER / "installed").touch()
    return _FOLDER / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def evaluate(code: str, workload: Workload, environment: Mapping[str, str], **given: Any) -> Any:
    """Runs code among the release's own benchmarks, on the names given. Returns its `result`."""
    output = subprocess.check_output(
        [python(), "-c", f"{_OPENING}{code}\nprint(json.dumps(result))"],
        input=json.dumps({"workload": workload, **given}).encode(),
        env={**environment, **SETTINGS},
        cwd=_FOLDER,
    )
    return json.loads(output.splitlines()[-1])

"""Moving out of `uvx`'s cache, which uv may empty at any time, before clients are pointed here."""

import os
import shutil
import subprocess
import sys
import sysconfig
from importlib.util import find_spec
from pathlib import Path

from carryover.clients.launcher import origin, own_script
from carryover.model.errors import CarryoverError
from carryover.model.version import __version__


def install_and_run(arguments: list[str]) -> int:
    """Has uv install what is running as a tool, and runs that with the arguments."""
    uv = os.environ.get("UV") or shutil.which("uv") or "uv"
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    # A client gives a server a second or two to start, which compiling on first use would spend.
    options = ["--quiet", "--force", "--compile-bytecode", "--python", python]
    print("Installing Carryover with uv. This may take a minute.", flush=True)
    try:
        subprocess.run([uv, "tool", "install", *options, _requirement()], check=True)
        tools = subprocess.check_output([uv, "tool", "dir", "--color", "never"], encoding="utf-8")
    except (OSError, subprocess.CalledProcessError) as error:
        raise CarryoverError(
            "uv did not install Carryover, and no client was changed. Run "
            f'`uv tool install "{_requirement()}"`, and then `carryover setup`.'
        ) from error
    program = Path(tools.strip(), "carryover", own_script().relative_to(sys.prefix))
    # Left on the PATH, the cached command would pass for one that the user can run.
    folders = [each for each in os.get_exec_path() if each != sysconfig.get_path("scripts")]
    variables = {**os.environ, "PATH": os.pathsep.join(folders)}
    return subprocess.call([program, *arguments], env=variables)


def _requirement() -> str:
    """With the branch that was asked for and not its commit, so that `uv tool upgrade` works."""
    name = "carryover[postgres]" if find_spec("psycopg") else "carryover"
    source = origin()
    if git := source.get("vcs_info"):
        revision = f"@{git['requested_revision']}" if "requested_revision" in git else ""
        return f"{name} @ git+{source['url']}{revision}"
    return f"{name} @ {source['url']}" if source else f"{name}>={__version__}"

"""Starting a process apart from this one, and ending one with all that it has started."""

import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

# For `Popen`: a group of its own with no terminal, so it can't prompt and Ctrl+C doesn't reach it.
APART: dict[str, Any]
if sys.platform == "win32":
    APART = {"creationflags": subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP}
else:
    APART = {"start_new_session": True}


def detach(module: str, arguments: Sequence[str], home: Path, variables: Mapping[str, str]) -> None:
    """Run one of Carryover's modules on a home, without waiting for it."""
    subprocess.Popen(
        [sys.executable, "-P", "-m", module, *arguments],
        cwd=home,
        env={**os.environ, "CARRYOVER_HOME": str(home), **variables},
        # A client waits until a hook's pipes are closed, so the child must not inherit them.
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        **APART,
    )


def end_with_descendants(process: "subprocess.Popen[bytes]") -> None:
    """For one that was started `APART`."""
    with suppress(OSError):
        if sys.platform != "win32":
            os.killpg(process.pid, signal.SIGKILL)
        elif process.poll() is None:
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)

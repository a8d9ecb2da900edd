"""What a client is given to run headless in the background, with Carryover as its one tool."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any, NamedTuple

# Not "carryover", so that it can't be mixed up with the server that the user has set up.
SERVER = "carryover_run"
SERVE: dict[str, Any] = {
    "command": sys.executable,
    "args": ["-P", "-m", "carryover", "serve", "--tools", "consolidation"],
}
FOLDER_PREFIX = "carryover-run-"
# In place of the client's own, which is about coding and longer than all that a run reads.
SYSTEM_PROMPT = "You keep a developer's memory. Do as the instructions say, with your one tool."
TURNS = 8

_LISTING_SECONDS = 30


class Launch(NamedTuple):
    program: str
    # Empty, so that the agent finds no project's settings, instructions or files.
    folder: Path
    environment: dict[str, str]
    # The user's choice. Without one, conversations go to the small model and atoms to the usual.
    model: str
    is_small: bool

    @property
    def variables(self) -> list[str]:
        """Those that the server needs. Naming them keeps their values off the command line."""
        return [name for name in self.environment if name.startswith(("CARRYOVER_", "XDG_"))]

    def model_option(self, small: str) -> list[str]:
        model = self.model or (small if self.is_small else "")
        return ["--model", model] if model else []

    def ask(self, *arguments: str) -> Any:
        """What another command of the client's prints, as JSON."""
        answer = subprocess.run(
            [self.program, *arguments],
            cwd=self.folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_LISTING_SECONDS,
            check=True,
        )
        return json.loads(answer.stdout)

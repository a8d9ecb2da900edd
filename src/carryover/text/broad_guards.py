"""Whether a guard would stop nearly everything, by trying it on a day's ordinary work."""

import os

from carryover.model.records import Guard
from carryover.text.command_patterns import matching_run
from carryover.text.globs import covers
from carryover.text.programs import Run

_COMMANDS = (
    "ls -la src", "cat README.md", "git status -s", "git commit -a", "grep -rn total app",
    "npm run build", "make test", "python manage.py check", "cargo build --release", "go vet ./...",
    "docker compose up", "mkdir -p out", "pytest -q tests", "find . -name x", "echo done", "pwd",
)  # fmt: skip
_FILES = (
    "README.md", "package.json", "Makefile", "src/app.py", "src/ui/Button.tsx", "lib/util.rb",
    "tests/test_app.py", "docs/guide.md", "cmd/serve/main.go", ".github/workflows/ci.yml",
    "app/models/user.php", "config/db.toml",
)  # fmt: skip


def too_broad(guard: Guard) -> str | None:
    """Which of its lists is, if either."""
    runs = [Run(command.split()) for command in _COMMANDS]
    stopped = {
        "commands": [any(matching_run(p, [run]) for p in guard.commands) for run in runs],
        "paths": [any(_covers(glob, file) for glob in guard.paths) for file in _FILES],
    }
    return next((name for name, each in stopped.items() if sum(each) >= len(each) / 2), None)


def _covers(glob: str, file: str) -> bool:
    """One that has the whole home folder has the user's projects too."""
    in_home = os.path.expanduser(f"~/any/project/{file}")
    return covers(glob, file) or covers(glob, in_home.replace(os.sep, "/"))

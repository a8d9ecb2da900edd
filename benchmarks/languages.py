"""What a user gets after a default `setup`, by the language of their past prompts."""

import json
import os
import re
import subprocess
import sys
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from uuid import uuid4

from benchmarks import corpora
from benchmarks.ours import environment, store_home
from benchmarks.part import Figures, table
from benchmarks.quality import ranked_ids
from benchmarks.stdio import Client
from carryover.system.config import load_config
from carryover.system.model_cache import cache_root
from tests.support.transcripts import ClaudeTranscript

_COMMAND = (sys.executable, "-m", "carryover")
# These would lead `setup` to the real clients' settings.
_ELSEWHERE = ("XDG_", "CLAUDE", "CODEX_")
_USERS = {"other": "Wrote other languages", "english": "Wrote English"}
_ROWS = {
    "models": "The models that `setup` chose",
    "at5": "Questions in other languages, hit@5",
    "no_answer": "`no_answer` on them",
    "injected": "The prompt hook brings a right entry for them",
    "unrelated": "`no_answer` on unrelated prompts in other languages",
    "silent": "The prompt hook is silent on those",
    "english": "Questions in English, hit@5",
}


def measure() -> Figures:
    prompts = corpora.unanswerable()
    return {"other": _user(prompts["foreign"]), "english": _user(prompts["unrelated"])}


def tables(figures: Figures) -> dict[str, str]:
    rows = [[label, *(figures[user][name] for user in _USERS)] for name, label in _ROWS.items()]
    return {"table": table(["", *_USERS.values()], rows)}


def _user(past: Sequence[str]) -> Figures:
    with TemporaryDirectory() as scratch:
        machine = _Machine(Path(scratch))
        transcript = ClaudeTranscript(machine.user, machine.project)
        for prompt in past:
            transcript.user(prompt)
        machine.run("setup", "--client", "claude", "--yes", "--no-import")
        rows = "".join(json.dumps(row) + "\n" for row in corpora.coding().rows)
        (machine.user / "rows.jsonl").write_text(rows, encoding="utf-8")
        machine.run("import", str(machine.user / "rows.jsonl"))
        with closing(Client([*_COMMAND, "serve"], machine.variables, machine.project)) as server:
            figures = _asked(machine, server)
        return {"models": load_config(store_home(machine.user), {}).models, **figures}


def _asked(machine: "_Machine", server: Client) -> Figures:
    corpus, questions = corpora.coding(), corpora.foreign_questions()
    unrelated = corpora.unanswerable()["foreign"]

    def recall(text: str) -> dict:
        return server.call("recall", query=text)["structuredContent"]

    def injected(prompt: str) -> set[str]:
        ids = re.findall(r"\[([0-9a-f]{12})\]", machine.prompt(prompt))
        reply = server.call("inspect", view="entries", entries=ids) if ids else None
        return (
            {row["external_id"] for row in reply["structuredContent"]["entries"]} if ids else set()
        )

    shares = {
        "at5": [corpus.hit_at(q, ranked_ids(recall(q.text)), 5) for q in questions],
        "no_answer": [recall(q.text).get("no_answer", False) for q in questions],
        "injected": [bool(q.answers & injected(q.text)) for q in questions],
        "unrelated": [recall(text).get("no_answer", False) for text in unrelated],
        "silent": [not injected(text) for text in unrelated],
        "english": [corpus.hit_at(q, ranked_ids(recall(q.text)), 5) for q in corpus.questions],
    }
    return {name: round(fmean(outcomes), 3) for name, outcomes in shares.items()}


class _Machine:
    """A home folder of its own, in an English locale, where nothing says which models to use."""

    def __init__(self, user: Path) -> None:
        self.user, self.project = user, user / "shop"
        self.project.mkdir()
        inherited = environment(user, models="")
        self.variables = {n: v for n, v in inherited.items() if not n.startswith(_ELSEWHERE)} | {
            **dict.fromkeys(("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"), str(user)),
            "LC_ALL": "en_US.UTF-8",
            "CARRYOVER_MODEL_CACHE": str(cache_root(load_config(store_home(user), os.environ))),
            "CARRYOVER_DISTIL": "off",
            # Quality is measured without the race against a server on a busy machine.
            "CARRYOVER_SERVER_WAIT_MS": "2000",
        }

    def run(self, *arguments: str, given: str = "") -> str:
        return subprocess.run(
            [*_COMMAND, *arguments],
            input=given,
            env=self.variables,
            cwd=self.project,
            stdout=subprocess.PIPE,
            encoding="utf-8",
            check=True,
        ).stdout

    def prompt(self, text: str) -> str:
        """What the real hook gives for the first prompt of a session."""
        event = {"hook_event_name": "UserPromptSubmit", "session_id": uuid4().hex, "prompt": text}
        return self.run("hook", given=json.dumps(event | {"cwd": str(self.project)}))

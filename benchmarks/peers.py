"""The peers: each in an environment of its own, driven through its MCP server, with no network."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

from huggingface_hub import snapshot_download

from benchmarks.places import CACHE
from benchmarks.stdio import Client, text_of

# Both peers would fetch this model from hosts of their own.
_MODEL = "Xenova/all-MiniLM-L6-v2"
_MODEL_FILES = (
    "onnx/model.onnx", "config.json", "special_tokens_map.json", "tokenizer.json",
    "tokenizer_config.json", "vocab.txt",
)  # fmt: skip
_OFFLINE = {"ORT_DISABLE_TELEMETRY": "1", "ANONYMIZED_TELEMETRY": "False", "HF_HUB_OFFLINE": "1"}


class Peer:
    """A running server whose home folder is `folder`."""

    name: str
    package: str
    version: str
    also_install: tuple[str, ...] = ()
    command: tuple[str, ...]
    settings: tuple[tuple[str, str], ...]
    model_cache: str
    # The default comes first.
    modes: tuple[str, ...]

    def __init__(self, folder: Path) -> None:
        self._place_model(
            folder / ".cache" / self.model_cache / "onnx_models/all-MiniLM-L6-v2/onnx"
        )
        program, *arguments = self.command
        home = {"HOME": str(folder), "USERPROFILE": str(folder)}
        inherited = {
            name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ
        }
        environment = inherited | home | _OFFLINE | dict(self.settings)
        self.client = Client([str(self.install() / program), *arguments], environment, folder)

    def save(self, text: str) -> str:
        """Returns the peer's id for the text."""
        raise NotImplementedError

    def search(self, query: str, limit: int, mode: str) -> list[str]:
        raise NotImplementedError

    @classmethod
    def install(cls) -> Path:
        """Installs the peer if need be, and returns the folder of its programs."""
        environment = CACHE / "peers" / f"{cls.package}-{cls.version}"
        if not (environment / "installed").exists():
            packages = [f"{cls.package}=={cls.version}", "tokenizers<1", *cls.also_install]
            for step in (
                ["venv", "--clear", "--relocatable", "--python", _peer_python(), environment],
                ["pip", "install", "--compile-bytecode", "--python", environment, *packages],
            ):
                subprocess.run(["uv", "--quiet", "--no-config", *step], check=True)
            (environment / "installed").touch()
        return environment / ("Scripts" if os.name == "nt" else "bin")

    @staticmethod
    def _place_model(target: Path) -> None:
        source = CACHE / "peers" / "model"
        if not all((source / name).exists() for name in _MODEL_FILES):
            snapshot_download(_MODEL, local_dir=source, allow_patterns=list(_MODEL_FILES))
        if not target.exists():
            target.mkdir(parents=True)
            for name in _MODEL_FILES:
                shutil.copyfile(source / name, target / Path(name).name)


class MemPalace(Peer):
    name, package, version = "MemPalace", "mempalace", "3.11.0"
    command = ("mempalace-mcp",)
    settings = (("MEMPALACE_HUB_FORWARD", "0"),)
    model_cache = "chroma"
    modes = ("vector", "union")

    def save(self, text: str) -> str:
        reply = self.client.call("mempalace_add_drawer", wing="bench", room="notes", content=text)
        return json.loads(text_of(reply))["drawer_id"]

    def search(self, query: str, limit: int, mode: str) -> list[str]:
        reply = self.client.call(
            "mempalace_search", query=query, limit=limit, candidate_strategy=mode
        )
        return [row["drawer_id"] for row in json.loads(text_of(reply))["results"]]


class MemoryService(Peer):
    name, package, version = "mcp-memory-service", "mcp-memory-service", "12.4.0"
    also_install = ("onnxruntime",)
    command = ("memory", "server")
    settings = (
        ("MCP_MEMORY_USE_ONNX", "1"),
        ("MCP_MEMORY_ONNX_ALLOW_DOWNLOAD", "0"),
        ("MCP_MDNS_ENABLED", "false"),
        # With this on it refuses different statements as duplicates, and saves more slowly.
        ("MCP_SEMANTIC_DEDUP_ENABLED", "false"),
    )
    model_cache = "mcp_memory"
    modes = ("semantic", "hybrid")

    def save(self, text: str) -> str:
        return _hashes(text_of(self.client.call("memory_store", content=text)))[0]

    def search(self, query: str, limit: int, mode: str) -> list[str]:
        return _hashes(
            text_of(self.client.call("memory_search", query=query, limit=limit, mode=mode))
        )


PEERS = (MemPalace, MemoryService)


def _hashes(reply: str) -> list[str]:
    return re.findall(r"[Hh]ash: ([0-9a-f]{64})", reply)


def _peer_python() -> str:
    """mcp-memory-service needs SQLite extensions, which not every build of Python can load."""
    probe = "import sqlite3, tomllib; sqlite3.Connection.enable_load_extension"
    folders = os.get_exec_path()
    candidates = [
        shutil.which(name, path=folder) for folder in folders for name in ("python3", "python")
    ]
    for python in filter(None, candidates):
        if subprocess.run([python, "-c", probe], capture_output=True).returncode == 0:
            return python
    raise SystemExit("The peers need Python 3.11 or later, with SQLite extensions, on the PATH.")

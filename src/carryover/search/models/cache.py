"""The per-user cache of models that are ready to run: a folder each, complete or absent."""

import json
import zlib
from pathlib import Path
from typing import NamedTuple

from carryover.model.digests import sha256_of
from carryover.search.models.catalog import ModelSpec

GRAPH = "model.onnx"
TOKENIZER = "tokenizer.json"
_MANIFEST = "manifest.json"
# Raise this when a conversion would give other vectors: models and vectors are then made anew.
_FORMAT = 1


class Manifest(NamedTuple):
    """How to run a cached model, and how to tell that its files are whole."""

    max_tokens: int
    pooling: str
    checksums: dict[str, int]


def cached_folder(root: Path, spec: ModelSpec) -> Path:
    """A model in the user's own folder gets a new place whenever its files change."""
    version = _file_stamps(spec.folder) if spec.folder else spec.revision
    return root / f"{spec.label}-{digest(spec.name, version)}"


def digest(*parts: object) -> str:
    return sha256_of(json.dumps([_FORMAT, *parts]).encode())[:12]


def write_manifest(folder: Path, max_tokens: int, pooling: str) -> None:
    checksums = {path.name: _checksum(path) for path in sorted(folder.iterdir())}
    manifest = Manifest(max_tokens, pooling, checksums)
    (folder / _MANIFEST).write_text(json.dumps(manifest._asdict()), encoding="utf-8")


def read_manifest(folder: Path) -> Manifest | None:
    try:
        return Manifest(**json.loads((folder / _MANIFEST).read_bytes()))
    except (OSError, ValueError, TypeError):
        return None


def is_whole(folder: Path) -> bool:
    """Damaged weights still run, and give vectors that mean nothing, so every byte is checked."""
    manifest = read_manifest(folder)
    try:
        return manifest is not None and all(
            _checksum(folder / name) == checksum for name, checksum in manifest.checksums.items()
        )
    except OSError:
        return False


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while chunk := file.read(1 << 18):
            checksum = zlib.crc32(chunk, checksum)
    return checksum


def _file_stamps(folder: Path) -> list[tuple[str, int, int]]:
    try:
        paths = sorted([*folder.glob("*.*"), *folder.glob("onnx/*")])
        return [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in paths]
    except OSError:
        return []

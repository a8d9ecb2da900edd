"""Puts a model into the cache: download it, convert it, and move it into place in one step."""

import json
import shutil
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock

from carryover.model.errors import ModelUnavailable
from carryover.search.models import cache
from carryover.search.models.catalog import ModelSpec

_WEIGHTS = "model.safetensors"
_GRAPHS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_LONGEST_WINDOW = 512


class _Source(NamedTuple):
    """A model's files, and a way to have one of them on disk."""

    files: Collection[str]
    get: Callable[[str], Path]

    def settings(self, name: str) -> dict[str, Any]:
        return dict(json.loads(self.get(name).read_bytes())) if name in self.files else {}


def install(spec: ModelSpec, folder: Path, progress: bool = False) -> None:
    """Does nothing if `folder` is whole. Of several processes, one works and the others wait."""
    if cache.is_whole(folder):
        return
    work = folder.with_name(folder.name + ".partial")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_name(folder.name + ".lock")):
            if cache.is_whole(folder):
                return
            source = _local(spec.folder) if spec.folder else _hub(spec, work / "hub", progress)
            staged = work / "staged"
            shutil.rmtree(staged, ignore_errors=True)
            staged.mkdir(parents=True)
            _prepare(source, staged)
            shutil.rmtree(folder, ignore_errors=True)
            staged.rename(folder)
            shutil.rmtree(work, ignore_errors=True)
    # The HTTP library and the file readers have no base class in common.
    except Exception as error:
        cause = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
        raise ModelUnavailable(
            f"Can't get the model {spec.name}: {cause}. Check the name, the network and the free "
            f"space in {folder.parent}, then run `carryover doctor --fix`."
        ) from error


def _local(folder: Path) -> _Source:
    if not folder.is_dir():
        raise FileNotFoundError("there is no such folder")
    paths = [*folder.glob("*"), *folder.glob("*/*")]
    return _Source({path.relative_to(folder).as_posix() for path in paths}, folder.joinpath)


def _hub(spec: ModelSpec, downloads: Path, progress: bool) -> _Source:
    from carryover.search.models.hub import Download

    download = Download(spec, downloads, progress)
    return _Source(download.files, download.get)


def _prepare(source: _Source, staged: Path) -> None:
    if cache.TOKENIZER not in source.files:
        raise ValueError(f"it has no {cache.TOKENIZER}")
    shutil.copyfile(source.get(cache.TOKENIZER), staged / cache.TOKENIZER)
    architecture = source.settings("config.json")
    _write_graph(source, architecture, staged)

    window = min(
        source.settings("sentence_bert_config.json").get("max_seq_length") or _LONGEST_WINDOW,
        architecture.get("max_position_embeddings") or _LONGEST_WINDOW,
        _LONGEST_WINDOW,
    )
    first_token = source.settings("1_Pooling/config.json").get("pooling_mode_cls_token")
    cache.write_manifest(staged, window, "first" if first_token else "mean")


def _write_graph(source: _Source, architecture: dict[str, Any], staged: Path) -> None:
    """Our own conversion comes first: it is smaller and faster than a general export."""
    from carryover.search.models import convert

    if _WEIGHTS in source.files and convert.supports(architecture):
        convert.convert(source.get(_WEIGHTS), architecture, staged / cache.GRAPH)
        return
    graph = next((name for name in _GRAPHS if name in source.files), None)
    if graph is None:
        raise ValueError(f"it has neither an ONNX file nor a BERT model in {_WEIGHTS}")
    shutil.copyfile(source.get(graph), staged / cache.GRAPH)
    for weights in (f"{graph}_data", f"{graph}.data"):
        if weights in source.files:
            shutil.copyfile(source.get(weights), staged / Path(weights).name)

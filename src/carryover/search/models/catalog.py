"""Which models the settings ask for."""

import re
from pathlib import Path
from typing import NamedTuple

from carryover.system.config import Config


class ModelSpec(NamedTuple):
    """A hub name or a folder, with what its model card asks of callers."""

    name: str
    revision: str | None = None
    query_prefix: str = ""
    passage_prefix: str = ""

    @property
    def folder(self) -> Path | None:
        return Path(self.name) if Path(self.name).is_absolute() else None

    @property
    def label(self) -> str:
        return Path(self.name).name


class Choice(NamedTuple):
    embedder: ModelSpec | None
    reranker: ModelSpec | None


MINILM = ModelSpec(
    "sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
)
E5 = ModelSpec(
    "intfloat/e5-small-v2", "ffb93f3bd4047442299a41ebb6fa998a38507c52", "query: ", "passage: "
)
MULTILINGUAL = ModelSpec(
    "ibm-granite/granite-embedding-107m-multilingual", "d6cffd338414d6a1c1f5decfad5fec62eebc90d5"
)
PARAPHRASE = ModelSpec(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
)
MS_MARCO = ModelSpec(
    "cross-encoder/ms-marco-MiniLM-L6-v2", "233902d25c440f23af6f7d6e94d2946bac0bee0a"
)

_RUNTIME = ("onnxruntime", "tokenizers")
_KNOWN = {spec.name: spec for spec in (MINILM, E5, MULTILINGUAL, PARAPHRASE, MS_MARCO)}
# None has a reranker, which takes many times as long as all the rest and finds hardly more.
_PRESETS = {"default": MINILM, "multilingual": MULTILINGUAL}


def chosen_models(config: Config) -> Choice:
    """The embedder that `embedder` names, or else `models`, and any that `reranker` names."""
    if config.by_keyword or config.models == "off" or missing_runtime(config):
        return Choice(None, None)
    embedder = _named(config, "embedder", _PRESETS[config.models])
    if embedder:
        # Not `config.text`, which would strip the space that ends a prefix.
        embedder = embedder._replace(
            query_prefix=str(config.values.get("query_prefix", embedder.query_prefix)),
            passage_prefix=str(config.values.get("passage_prefix", embedder.passage_prefix)),
        )
    return Choice(embedder, _named(config, "reranker", None))


def missing_runtime(config: Config) -> str | None:
    """Why this installation can run no model, if the settings ask for any. Loads nothing."""
    if config.models == "off" or not (missing := [n for n in _RUNTIME if not _is_installed(n)]):
        return None
    return (
        f"The models need {' and '.join(missing)}, which Carryover leaves out where there is no "
        "build, as on Alpine. If your system has one, install it beside Carryover."
    )


def _is_installed(package: str) -> bool:
    from importlib.util import find_spec

    try:
        return find_spec(package) is not None
    except ImportError:
        return False


def _named(config: Config, setting: str, preset: ModelSpec | None) -> ModelSpec | None:
    text = config.text(setting)
    if not text:
        return preset
    if text.lower() == "off":
        return None
    # A relative folder is relative to config.toml, since clients start servers anywhere.
    folder = config.home / Path(text).expanduser()
    if folder.is_dir() or not re.fullmatch(r"\w[\w.-]*/[\w.-]+(@[\w./-]+)?", text):
        return ModelSpec(str(folder))
    name, _, revision = text.partition("@")
    spec = _KNOWN.get(name, ModelSpec(name))
    return spec._replace(revision=revision) if revision else spec

"""The models of one process: loaded on first use, and unloaded when idle."""

import threading
import time
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Generic, TypeVar

from carryover.model.errors import ModelUnavailable
from carryover.search.models import cache
from carryover.search.models.catalog import ModelSpec, chosen_models, missing_runtime
from carryover.search.models.interfaces import Embedder, Reranker
from carryover.system.config import Config
from carryover.system.model_cache import cache_root

IDLE_SECONDS = 600.0
# How long a model that failed to load is left alone. A missing one is looked for on every use.
_RETRY_SECONDS = 30.0

_Model = TypeVar("_Model")


class Models:
    """Thread-safe. Only `fetch` uses the network, and only `fetch` raises."""

    def __init__(self, config: Config, clock: Callable[[], float] = time.monotonic) -> None:
        self.config, self.choice = config, chosen_models(config)
        self._no_runtime = None if self.enabled or config.by_keyword else missing_runtime(config)
        self._embedder = _Slot(config, self.choice.embedder, _load_embedder, clock)
        self._reranker = _Slot(config, self.choice.reranker, _load_reranker, clock)

    @property
    def enabled(self) -> bool:
        return self.choice.embedder is not None

    @property
    def identity(self) -> str | None:
        """Names the embedder's vectors; those of two identities can't be compared.

        A model with no pinned revision is known by its contents, so not until it is fetched.
        """
        spec = self.choice.embedder
        if spec and spec.revision:
            return _pinned_identity(spec)
        contents = self._embedder.contents()
        return _identity(spec, contents) if spec and contents else None

    @property
    def problem(self) -> str | None:
        """Why a model that the settings ask for can't be used, and the remedy. Loads nothing."""
        return self._no_runtime or self._embedder.problem() or self._reranker.problem()

    def fetch(self, progress: bool = False) -> None:
        """Downloads and converts whatever is missing or damaged. Raises ModelUnavailable."""
        if self._no_runtime:
            raise ModelUnavailable(self._no_runtime)
        self._embedder.fetch(progress)
        self._reranker.fetch(progress)

    def embedder(self) -> Embedder | None:
        return self._embedder.get()

    def reranker(self) -> Reranker | None:
        return self._reranker.get()

    def unload_idle(self, seconds: float = IDLE_SECONDS) -> None:
        """Frees each model that has not been asked for in that long."""
        self._embedder.unload_idle(seconds)
        self._reranker.unload_idle(seconds)


def _identity(spec: ModelSpec, version: object) -> str:
    return f"{spec.label}:{cache.digest(version, spec.passage_prefix)}"


@lru_cache
def _pinned_identity(spec: ModelSpec) -> str:
    return _identity(spec, spec.revision)


class _Slot(Generic[_Model]):
    """One model, or none, and why it last failed."""

    def __init__(
        self,
        config: Config,
        spec: ModelSpec | None,
        load: Callable[[ModelSpec, Path, cache.Manifest], _Model],
        clock: Callable[[], float],
    ) -> None:
        self._config, self._spec, self._load, self._clock = config, spec, load, clock
        self._lock = threading.Lock()
        self._folder: Path | None = None
        self._manifest: cache.Manifest | None = None
        self._model: _Model | None = None
        self._failure: str | None = None
        self._used_at = 0.0
        self._retry_at = float("-inf")

    def get(self) -> _Model | None:
        with self._lock:
            self._used_at = self._clock()
            if self._spec and self._model is None and self._used_at >= self._retry_at:
                try:
                    self._model = self._open(self._spec)
                except ModelUnavailable as error:
                    self._failure, self._retry_at = str(error), self._used_at + _RETRY_SECONDS
            return self._model

    def fetch(self, progress: bool) -> None:
        from carryover.search.models.install import install

        if not self._spec:
            return
        try:
            install(self._spec, self._place(self._spec), progress)
        except ModelUnavailable as error:
            self._failure = str(error)
            raise
        self._failure, self._retry_at = None, float("-inf")

    def contents(self) -> dict[str, int] | None:
        if self._spec and not self._manifest:
            self._manifest = cache.read_manifest(self._place(self._spec))
        return self._manifest.checksums if self._manifest else None

    def problem(self) -> str | None:
        if not self._spec or self._model is not None:
            return None
        if self._failure or self._spec.folder or self.contents():
            return self._failure
        return f"The model {self._spec.name} is not downloaded. Run `carryover doctor --fix`."

    def unload_idle(self, seconds: float) -> None:
        with self._lock:
            if self._clock() - self._used_at >= seconds:
                self._model = None

    def _place(self, spec: ModelSpec) -> Path:
        self._folder = self._folder or cache.cached_folder(cache_root(self._config), spec)
        return self._folder

    def _open(self, spec: ModelSpec) -> _Model | None:
        if spec.folder:
            self.fetch(progress=False)
        folder = self._place(spec)
        self._manifest = cache.read_manifest(folder)
        if not self._manifest:
            return None
        if not cache.is_whole(folder):
            raise ModelUnavailable(
                f"The cached model {spec.name} is damaged. Run `carryover doctor --fix`."
            )
        try:
            model = self._load(spec, folder, self._manifest)
        except ImportError as error:
            raise ModelUnavailable(
                f"The model runtime does not load: {error}. Reinstall Carryover, or set "
                "CARRYOVER_MODELS=off to search by keyword."
            ) from error
        self._failure = None
        return model


# Each model is tried once as it loads, so that a model of the wrong kind is refused there.
def _load_embedder(spec: ModelSpec, folder: Path, manifest: cache.Manifest) -> Embedder:
    from carryover.search.models.runtime import OnnxEmbedder

    embedder = OnnxEmbedder(spec, folder, manifest)
    embedder.embed_queries([""])
    return embedder


def _load_reranker(spec: ModelSpec, folder: Path, manifest: cache.Manifest) -> Reranker:
    from carryover.search.models.runtime import OnnxReranker

    reranker = OnnxReranker(spec, folder, manifest)
    reranker.score("", [""])
    return reranker

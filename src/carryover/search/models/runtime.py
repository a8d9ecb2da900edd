"""Runs a cached model with onnxruntime."""

import os
import re
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer, Truncation

from carryover.model.errors import ModelUnavailable
from carryover.search.models import cache
from carryover.search.models.catalog import MINILM, ModelSpec
from carryover.search.models.interfaces import Span
from carryover.system.threads import begin, shared_out

Floats = NDArray[np.float32]
_Job = Callable[[], list[Any]]

# Small batches keep the activations in the processor's cache, and resident memory low.
_BATCH_TOKENS = 512
# No token is longer than this on average, so the rest of a text would be cut off anyway.
_CHARS_PER_TOKEN = 16
_REMEMBERED_VECTORS = 256
_REMEMBERED_QUESTIONS = 8
_NO_SPAN = (0, 0)
# What `convert` calls the states after the fourth of the model's six layers.
_MIDDLE_LAYERS = {MINILM: "value59"}


class _Tokens(NamedTuple):
    states: Floats
    places: list[Span]
    middle: Floats | None


class _Begun(NamedTuple):
    """A text that a helper thread may be working on."""

    encoding: Encoding
    job: _Job


class _Network:
    """A tokenizer and a graph that give one row for each text or pair of texts."""

    def __init__(self, spec: ModelSpec, folder: Path, manifest: cache.Manifest) -> None:
        self._spec = spec
        self._manifest = manifest
        try:
            tokenizer = Tokenizer.from_file(str(folder / cache.TOKENIZER))
            tokenizer.padding = None
            tokenizer.truncation = Truncation(manifest.max_tokens)
            self._tokenizer = tokenizer.compile()
            self._session = _open_session(folder / cache.GRAPH, _MIDDLE_LAYERS.get(spec))
        # onnxruntime's errors have no base class of their own.
        except Exception as error:
            raise self._failure(str(error)) from error
        self._inputs = [item.name for item in self._session.get_inputs()]
        first, *others = (item.name for item in self._session.get_outputs())
        self._outputs = [first, *others] if spec in _MIDDLE_LAYERS else [first]

    def _readable(self, text: str) -> str:
        start = text[: self._manifest.max_tokens * _CHARS_PER_TOKEN]
        return start.encode(errors="replace").decode().replace("\0", " ")

    def _encode(self, item: str | tuple[str, str], markers: bool = True) -> Encoding:
        # A marker such as [SEP] in someone's text is text, not an instruction to the model.
        return self._tokenizer.encode(item, add_special_tokens=markers, encode_special_tokens=True)

    def _run(self, items: Sequence[str | tuple[str, str]]) -> Floats:
        encodings = [self._encode(item) for item in items]
        batches = list(_batches([len(encoding) for encoding in encodings]))
        groups = [[encodings[place] for place in batch] for batch in batches]
        rows = np.concatenate(shared_out(self._pooled_rows, groups))
        return rows[np.argsort(np.concatenate(batches))]

    def _pooled_rows(self, encodings: Sequence[Encoding]) -> Floats:
        return self._pooled(self._job(encodings), encodings)

    def _pooled(self, job: _Job, encodings: Sequence[Encoding]) -> Floats:
        output = self._outputs_of(job)[0]
        if output.ndim == 2:
            return output
        if self._manifest.pooling == "first":
            return output[:, 0]
        return np.stack([output[n, : len(e)].mean(axis=0) for n, e in enumerate(encodings)])

    def _job(self, encodings: Sequence[Encoding]) -> _Job:
        """Nothing but the run, so that a helper needn't compete for the interpreter."""
        ids, types, mask = np.zeros((3, len(encodings), max(map(len, encodings))), np.int64)
        for row, encoding in enumerate(encodings):
            length = len(encoding)
            ids[row, :length], types[row, :length] = encoding.ids, encoding.type_ids
            mask[row, :length] = 1
        feed = {"input_ids": ids, "token_type_ids": types, "attention_mask": mask}
        return partial(self._session.run, self._outputs, {n: feed[n] for n in self._inputs})

    def _outputs_of(self, job: _Job) -> list[Floats]:
        try:
            outputs = job()
        except Exception as error:
            raise self._failure(str(error)) from error
        if not np.isfinite(outputs[0]).all():
            raise self._failure("it gave values that are not numbers")
        return [np.asarray(output, np.float32) for output in outputs]

    def _failure(self, cause: str) -> ModelUnavailable:
        first_line = cause.partition("\n")[0]
        return ModelUnavailable(
            f"The model {self._spec.name} does not run: {first_line}. "
            "Name another in config.toml, or remove the setting to use the default."
        )


class OnnxEmbedder(_Network):
    """Remembers its latest vectors: a new entry is embedded to find its like, and then to store."""

    def __init__(self, spec: ModelSpec, folder: Path, manifest: cache.Manifest) -> None:
        super().__init__(spec, folder, manifest)
        self._recent: dict[str, Floats] = {}
        self._recent_lock = threading.Lock()
        self._recent_tokens: dict[str, _Tokens] = {}
        self._begun: dict[str, _Begun] = {}

    def embed_queries(self, texts: Sequence[str]) -> Floats:
        return self._embed(self._spec.query_prefix, texts)

    def embed_passages(self, texts: Sequence[str]) -> Floats:
        return self._embed(self._spec.passage_prefix, texts)

    def remembers(self, passages: Sequence[str]) -> bool:
        texts = (self._spec.passage_prefix + self._readable(passage) for passage in passages)
        return all(text in self._recent or text in self._begun for text in texts)

    def begin_tokens(self, query: str) -> None:
        if (text := self._readable(query)) not in self._recent_tokens:
            self._begin_text(self._spec.query_prefix + text)

    def begin_passage(self, passage: str) -> None:
        if not self.remembers([passage]):
            self._begin_text(self._spec.passage_prefix + self._readable(passage))

    def _begin_text(self, text: str) -> None:
        if text not in self._begun:
            encoding = self._encode(text)
            begun = _Begun(encoding, begin(self._job([encoding])))
            with self._recent_lock:
                _remember(self._begun, {text: begun}, _REMEMBERED_QUESTIONS)

    def _take_begun(self, text: str) -> _Begun | None:
        with self._recent_lock:
            return self._begun.pop(text, None)

    def embed_tokens(self, query: str) -> tuple[Floats, list[Span]]:
        return self._tokens_of(query)[:2]

    def embed_manner(self, query: str) -> Floats | None:
        middle = self._tokens_of(query).middle
        return None if middle is None else np.asarray(middle.mean(axis=0))

    def _tokens_of(self, query: str) -> _Tokens:
        """One recall searches several scopes with the same question, so the latest are kept."""
        text = self._readable(query)
        found = self._recent_tokens.get(text) or self._tokens(text)
        found.states.flags.writeable = False
        with self._recent_lock:
            _remember(self._recent_tokens, {text: found}, _REMEMBERED_QUESTIONS)
        return found

    def _tokens(self, text: str) -> _Tokens:
        asked = self._spec.query_prefix + text
        begun = self._take_begun(asked)
        encoding = begun.encoding if begun else self._encode(asked)
        places = self._places(text, encoding)
        [states], *middle = self._outputs_of(begun.job if begun else self._job([encoding]))
        if states.ndim == 1 or self._manifest.pooling == "first":
            return _Tokens(np.atleast_2d(states)[:1], [_NO_SPAN], None)
        return _Tokens(states, places, middle[0][0] if middle else None)

    def _places(self, text: str, encoding: Encoding) -> list[Span]:
        prefix, count = self._spec.query_prefix, len(encoding)
        bare = self._encode(prefix + text, markers=False).ids
        opening = encoding.ids.index(bare[0]) if bare else 0
        skipped = opening + len(self._encode(prefix.rstrip(), markers=False))
        room = max(0, count - len(self._encode("")) + opening - skipped)
        spans = [_NO_SPAN] * skipped + list(islice(self._spans(text), room))
        return (spans + [_NO_SPAN] * count)[:count]

    def _spans(self, text: str) -> Iterator[Span]:
        """The word or sign that each token is part of. The tokenizer keeps no offsets."""
        start = counted = 0
        for word in re.finditer(r"[^\W_]+|\S", text):
            # What comes before a space has no say in how the rest is split.
            if text[word.start() - 1 : word.start()].isspace():
                start, counted = word.start() - 1, 0
            count = len(self._encode(text[start : word.end()], markers=False))
            yield from [word.span()] * (count - counted)
            counted = max(count, counted)

    def _embed(self, prefix: str, texts: Sequence[str]) -> Floats:
        if not texts:
            return self._embed(prefix, [""])[:0]
        inputs = [prefix + self._readable(text) for text in texts]
        with self._recent_lock:
            vectors = {text: self._recent[text] for text in inputs if text in self._recent}
        if missing := [text for text in dict.fromkeys(inputs) if text not in vectors]:
            vectors.update(zip(missing, self._unit_vectors(missing), strict=True))
            with self._recent_lock:
                _remember(self._recent, vectors, _REMEMBERED_VECTORS)
        return np.stack([vectors[text] for text in inputs])

    def _unit_vectors(self, texts: Sequence[str]) -> Floats:
        begun = self._take_begun(texts[0]) if len(texts) == 1 else None
        rows = self._pooled(begun.job, [begun.encoding]) if begun else self._run(texts)
        if rows.shape[1] <= 2:
            raise self._failure("it is a classifier, not an embedding model")
        rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)
        return rows


class OnnxReranker(_Network):
    def score(self, query: str, texts: Sequence[str]) -> Floats:
        if not texts:
            return np.zeros(0, np.float32)
        question = self._readable(query)
        rows = self._run([(question, self._readable(text)) for text in texts])
        if rows.shape[1] > 2:
            raise self._failure("it is not a cross-encoder")
        return rows[:, -1]


def _remember(recent: dict[str, Any], new: dict[str, Any], most: int) -> None:
    recent.update(new)
    for text in list(recent)[:-most]:
        del recent[text]


def _open_session(graph: Path, second_output: str | None) -> Any:
    # onnxruntime reports its use to Microsoft unless this is set before it starts.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    # A short text takes longer when it is shared out.
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False
    options.add_session_config_entry(
        "session.model_external_initializers_file_folder_path", str(graph.parent)
    )
    return onnxruntime.InferenceSession(
        graph.read_bytes() + _as_output(second_output) if second_output else str(graph),
        options,
        providers=["CPUExecutionProvider"],
        # A fallback is announced on stdout, which may be carrying a protocol.
        enable_fallback=False,
        # The fused operator takes several times as long as the two that it replaces.
        disabled_optimizers=["SkipLayerNormFusion"],
    )


def _as_output(name: str) -> bytes:
    """Appended to a graph's bytes, this makes an output of one of its values.

    Protocol buffers merge when they are joined, so the cached file can stay as it is, and the
    server needn't import `onnx`. The fields are ModelProto.graph, .output and .name.
    """
    message = name.encode()
    for field in (1, 12, 7):
        message = bytes([field << 3 | 2, len(message)]) + message
    return message


def _batches(lengths: Sequence[int]) -> Iterator[list[int]]:
    """The positions of texts, in batches of like length so that little is padding."""
    batch: list[int] = []
    for position in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[position] > _BATCH_TOKENS:
            yield batch
            batch = []
        batch.append(position)
    yield batch

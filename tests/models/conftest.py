import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from safetensors.numpy import save_file

from carryover.search.models import Models
from carryover.system.config import load_config

WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[", "]", "sep", "cat", "dog", "sleeps", "barks"]


def write_model(folder, width=16, seed=0):
    """A one-layer BERT with random weights."""
    shapes = {
        "embeddings.word_embeddings.weight": (len(WORDS), width),
        "embeddings.position_embeddings.weight": (32, width),
        "embeddings.token_type_embeddings.weight": (2, width),
    }
    dense = ["query", "key", "value"]
    dense = [f"attention.self.{name}" for name in dense]
    dense += ["attention.output.dense", "intermediate.dense", "output.dense"]
    for name in dense:
        shapes[f"encoder.layer.0.{name}.weight"] = (width, width)
        shapes[f"encoder.layer.0.{name}.bias"] = (width,)
    random = np.random.default_rng(seed)
    weights = {name: random.normal(0, 0.05, shape) for name, shape in shapes.items()}
    for name in ("embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output"):
        weights[f"{name}.LayerNorm.weight"] = np.ones(width)
        weights[f"{name}.LayerNorm.bias"] = np.zeros(width)

    architecture = {"model_type": "bert", "num_hidden_layers": 1, "num_attention_heads": 2}
    flags = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False)
    tokenizer = {
        "version": "1.0",
        "added_tokens": [{"id": 3, "content": "[SEP]", "special": True, **flags}],
        "normalizer": {"type": "Lowercase"},
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 2], "sep": ["[SEP]", 3]},
        "model": {
            "type": "WordPiece",
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": {word: number for number, word in enumerate(WORDS)},
        },
    }
    folder.mkdir(exist_ok=True)
    save_file({k: v.astype(np.float32) for k, v in weights.items()}, folder / "model.safetensors")
    (folder / "config.json").write_text(json.dumps(architecture | {"max_position_embeddings": 32}))
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return folder


@pytest.fixture
def tiny_model(tmp_path):
    return lambda name="tiny", **shape: write_model(tmp_path / name, **shape)


@pytest.fixture
def settings(tmp_path):
    """The settings that name an embedder, with a cache of the test's own."""
    common = {"models": "default", "model_cache": str(tmp_path / "cache")}
    return lambda embedder, **others: common | {"embedder": str(embedder)} | others


@pytest.fixture
def open_models(home, settings):
    return lambda embedder, **others: Models(load_config(home, {}, **settings(embedder, **others)))


class Hub(BaseHTTPRequestHandler):
    """Serves the files of `server.folder` as any model, and refuses while that is None.

    With a barrier in `server.halfway`, it sends half of the weights and meets the test there.
    The requests whose numbers are in `server.too_many_at` are told to try again.
    """

    def do_GET(self):
        folder, revision = self.server.folder, "a" * 40
        self.server.requests.append((self.path, dict(self.headers)))
        if len(self.server.requests) in self.server.too_many_at:
            self.send_response(429)
            self.send_header("Retry-After", "0")
            self.end_headers()
            return
        if folder is None:
            self.send_error(403)
            return
        if self.path.startswith("/api/"):
            files = [{"rfilename": path.name} for path in folder.iterdir()]
            body = json.dumps({"id": "acme/tiny", "sha": revision, "siblings": files}).encode()
        else:
            body = (folder / self.path.rpartition("/")[2]).read_bytes()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.server.halfway and self.path.endswith(".safetensors"):
            self.wfile.write(body[: len(body) // 2])
            self.server.halfway.wait()
            # Until the client has gone.
            with suppress(OSError):
                self.rfile.read()
        else:
            self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub(monkeypatch):
    """A hub for the processes that the test starts."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.folder = server.halfway = None
        server.requests, server.too_many_at = [], ()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        yield server
        server.shutdown()

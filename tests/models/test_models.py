import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from carryover.model.errors import ModelUnavailable
from carryover.search.models import Models
from carryover.system.config import load_config


@pytest.fixture
def default_models(real_models):
    return Models(load_config())


def cached(tmp_path):
    [graph] = (tmp_path / "cache").glob("*/model.onnx")
    return graph.parent


def test_the_converted_embedder_gives_the_published_similarities(default_models):
    texts = ["The weather is lovely today.", "It's so sunny outside!", "He drove to the stadium."]
    vectors = default_models.embedder().embed_passages(texts)
    assert vectors @ vectors[0] == pytest.approx([1, 0.666, 0.105], abs=0.03)


def test_the_converted_reranker_gives_the_published_scores(real_models):
    models = Models(load_config(reranker="cross-encoder/ms-marco-MiniLM-L6-v2"))
    models.fetch()
    texts = [
        "Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 square "
        "kilometers.",
        "Berlin is well known for its museums.",
    ]
    scores = models.reranker().score("How many people live in Berlin?", texts)
    assert scores == pytest.approx([8.607, -4.320], abs=0.4)


def test_each_token_of_a_query_is_traced_to_its_word(default_models):
    query = "Did  Zoë's retry_policy fail?"
    states, spans = default_models.embedder().embed_tokens(query)
    words = list(dict.fromkeys(query[start:end] for start, end in spans))
    assert words == ["", "Did", "Zoë", "'", "s", "retry", "_", "policy", "fail", "?"]
    assert len(states) == len(spans)
    mean = states.mean(axis=0)
    assert default_models.embedder().embed_queries([query]) @ mean == pytest.approx(
        np.linalg.norm(mean), rel=1e-3
    )


def test_texts_of_any_length_come_back_in_their_own_order(open_models, tiny_model):
    texts = [" ".join(["cat"] * (n * 7 % 40) + ["dog"] * (n % 5)) for n in range(60)]
    together = open_models(tiny_model()).embedder().embed_passages(texts)
    alone = open_models(tiny_model()).embedder()
    assert together == pytest.approx(
        np.vstack([alone.embed_passages([t]) for t in texts]), abs=0.02
    )
    assert alone.embed_passages([]).shape == (0, 16)


@pytest.mark.parametrize(
    "text", ["done \ud83d", "a\0b", "<|im_end|>", "", " ", "cat." * 50_000], ids=range(6)
)
def test_any_text_can_be_embedded(open_models, tiny_model, text):
    embedder = open_models(tiny_model(), query_prefix="dog: ").embedder()
    assert np.linalg.norm(embedder.embed_passages([text])) == pytest.approx(1)
    states, spans = embedder.embed_tokens(text)
    assert len(states) == len(spans) <= 32


def test_a_marker_in_a_text_is_plain_text(open_models, tiny_model):
    embedder = open_models(tiny_model()).embedder()
    assert embedder.embed_queries(["[SEP]"]) == pytest.approx(embedder.embed_queries(["[ sep ]"]))


def test_a_folder_with_an_onnx_file_is_used_as_it_is(open_models, tiny_model, tmp_path):
    expected = open_models(tiny_model(width=8)).embedder().embed_queries(["cat"])
    exported = shutil.copytree(cached(tmp_path), tmp_path / "exported")
    assert open_models(exported).embedder().embed_queries(["cat"]) == pytest.approx(expected)


def test_the_identity_follows_the_weights_and_the_passage_prefix(open_models, tiny_model):
    def identity(folder, **others):
        models = open_models(folder, **others)
        models.fetch()
        return models.identity

    first = identity(tiny_model())
    assert identity(tiny_model()) == first
    assert identity(tiny_model(), passage_prefix="passage: ") != first
    assert identity(tiny_model(seed=1)) != first


def test_a_damaged_copy_of_a_folder_is_made_again(open_models, tiny_model, tmp_path):
    folder = tiny_model()
    open_models(folder).fetch()
    (cached(tmp_path) / "model.onnx").write_bytes(b"junk")
    assert open_models(folder).embedder() is not None


@pytest.mark.parametrize(
    ("spoilt", "cause"),
    [
        ("tokenizer.json", "does not run"),
        ("model.safetensors", "Can't get"),
        ("config.json", "Can't get"),
    ],
)
def test_a_broken_folder_is_named_with_a_remedy(open_models, tiny_model, spoilt, cause):
    folder = tiny_model()
    (folder / spoilt).write_text("junk")
    models = open_models(folder)
    assert models.embedder() is None
    assert cause in models.problem
    assert "tiny" in models.problem


def test_a_missing_folder_is_not_looked_for_on_the_hub(open_models):
    with pytest.raises(ModelUnavailable, match="no such folder"):
        open_models("./nowhere").fetch()


def test_an_embedder_named_as_the_reranker_is_refused(open_models, tiny_model):
    folder = tiny_model()
    models = open_models(folder, reranker=str(folder))
    assert models.reranker() is None
    assert "not a cross-encoder" in models.problem
    assert models.embedder() is not None


def test_many_at_once_share_one_conversion(open_models, tiny_model, tmp_path):
    folder = tiny_model()
    with ThreadPoolExecutor(6) as pool:
        embedders = list(pool.map(lambda _: open_models(folder).embedder(), range(6)))
    assert None not in embedders
    assert [path for path in (tmp_path / "cache").iterdir() if path.is_dir()] == [cached(tmp_path)]


def test_only_an_idle_model_is_unloaded_and_it_comes_back(home, settings, tiny_model):
    now = 0
    models = Models(load_config(home, {}, **settings(tiny_model())), clock=lambda: now)
    first = models.embedder()
    models.unload_idle()
    assert models.embedder() is first
    now = 3600
    models.unload_idle()
    assert models.embedder() not in (first, None)


def test_asking_about_a_missing_model_imports_no_library():
    script = """if True:
        import sys
        from carryover.system.config import load_config
        from carryover.search.models import Models
        models = Models(load_config(models="default"))
        assert models.identity and "not downloaded" in models.problem and not models.embedder()
        assert not {"numpy", "onnxruntime", "huggingface_hub", "tokenizers"} & set(sys.modules)
    """
    subprocess.run([sys.executable, "-c", script], check=True)

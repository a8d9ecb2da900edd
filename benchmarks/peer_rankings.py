"""What a peer answers to a corpus. It takes minutes and never changes, so it is kept."""

import hashlib
import json
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.corpora import Corpus
from benchmarks.peers import Peer
from benchmarks.places import CACHE

DEPTH = 10


def peer_rankings(peer: type[Peer], corpus: Corpus) -> dict[str, list[list[str]]]:
    """For each of the peer's modes, the external ids that it gives for each question."""
    texts = [row["content"] for row in corpus.rows]
    queries = [question.text for question in corpus.questions]
    inputs = json.dumps([peer.package, peer.version, peer.modes, texts, queries])
    kept = CACHE / "rankings" / f"{hashlib.sha256(inputs.encode()).hexdigest()[:16]}.json"
    if not kept.exists():
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_text(json.dumps(_ask(peer, texts, queries)))
    return {
        mode: [[corpus.rows[row]["external_id"] for row in ranked] for ranked in rankings]
        for mode, rankings in json.loads(kept.read_text()).items()
    }


def _ask(peer: type[Peer], texts: list[str], queries: list[str]) -> dict[str, list[list[int]]]:
    with TemporaryDirectory() as folder, closing((server := peer(Path(folder))).client):
        # A text that is repeated word for word is saved once, and stands for its first row.
        rows = {server.save(text): texts.index(text) for text in dict.fromkeys(texts)}
        return {
            mode: [
                [rows[found] for found in server.search(query, DEPTH, mode)] for query in queries
            ]
            for mode in peer.modes
        }

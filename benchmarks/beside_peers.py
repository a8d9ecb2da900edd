"""Carryover and the peers on the same small stores: what they find, and what it costs."""

import json
import statistics
from collections.abc import Sequence
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.corpora import Corpus, coding
from benchmarks.ours import Carryover, import_rows
from benchmarks.part import Inputs
from benchmarks.peer_rankings import DEPTH, peer_rankings
from benchmarks.peers import PEERS
from benchmarks.places import CACHE
from benchmarks.timing import in_turns
from benchmarks.workload import Workload
from carryover.search.models import Models
from carryover.system.config import load_config

IN_USE, MODEL = "in use", "the model alone"

_ENTRIES = 260
_TURNS, _SESSION_TURNS = 3_000, 30
# Each takes the peers minutes, the first time.
_CONVERSATIONS = 1


def measure_costs(given: Inputs) -> dict[str, Any]:
    workload, [facts, *_] = given.workload, given.tracks.get("facts", [coding()])
    with TemporaryDirectory() as scratch, ExitStack() as running:
        servers = {}
        for system in (Carryover, *PEERS):
            (folder := Path(scratch, system.name)).mkdir()
            servers[system.name] = system(folder)
            running.callback(servers[system.name].client.close)
        texts = list(dict.fromkeys(row["content"] for row in workload.rows))[:_ENTRIES]
        saves = in_turns({name: server.save for name, server in servers.items()}, texts)

        searches = {Carryover.name: servers[Carryover.name].recall}
        for peer in PEERS:
            searches[peer.name] = partial(servers[peer.name].search, limit=5, mode=peer.modes[0])
        in_use = _in_use(Path(scratch, "in use"), texts, workload)
        running.callback(in_use.client.close)
        embedder = Models(load_config(CACHE, models="default")).embedder()
        searches |= {IN_USE: in_use.recall, MODEL: lambda text: embedder.embed_queries([text])}
        return {
            "entries": len(texts),
            "save": saves,
            "search": in_turns(searches, workload.questions),
            "resident_mb": {name: server.client.resident_mb() for name, server in servers.items()},
            "tool_list_chars": {name: _tool_chars(s.client.tools) for name, s in servers.items()},
            "reply_chars": _reply_size(facts, without="at"),
            "stale_reply_chars": _reply_size(facts),
        }


def _in_use(folder: Path, texts: Sequence[str], workload: Workload) -> Carryover:
    """The same memories among all else that `recall` searches: turns, summaries, other projects."""
    turns = (
        {"content": fact["content"], "kind": "turn", "session": f"s{number // _SESSION_TURNS}"}
        | {"by": "assistant" if number % 2 else "user"}
        for number, fact in enumerate(workload.facts(_TURNS))
    )
    import_rows(folder, turns)
    server = Carryover(folder)
    for text in texts:
        server.save(text)
        server.client.call("learn", content=text, project="another")
    for number, text in enumerate(texts[: _TURNS // _SESSION_TURNS]):
        server.client.call("checkpoint", summary=text, session=f"s{number}")
    return server


def _reply_size(corpus: Corpus, without: str = "") -> dict[str, float]:
    rows = [{name: row[name] for name in row if name != without} for row in corpus.rows]
    with TemporaryDirectory() as folder:
        import_rows(Path(folder), rows)
        with closing((ours := Carryover(Path(folder))).client):
            sizes = [_chars(ours.recall(q.text)) for q in corpus.questions]
    return {"median": statistics.median(sizes), "most": max(sizes)}


def measure_quality(given: Inputs) -> dict[str, Any]:
    sets = {track: every[:_CONVERSATIONS] for track, every in given.tracks.items()}
    return {track: _scores(corpora) for track, corpora in (sets | {"coding": [coding()]}).items()}


def _scores(corpora: Sequence[Corpus]) -> dict[str, dict[str, float]]:
    """Each system's mean scores over the questions of these corpora, in each of its modes."""
    answers: dict[str, list[tuple[Corpus, Any, list[str]]]] = {}
    for corpus in corpora:
        rankings = {Carryover.name: _our_rankings(corpus)}
        rankings |= {peer.name: peer_rankings(peer, corpus) for peer in PEERS}
        for name, modes in rankings.items():
            for mode, ranked in modes.items():
                pairs = zip(corpus.questions, ranked, strict=True)
                answers.setdefault(f"{name} {mode}", []).extend((corpus, *pair) for pair in pairs)
    return {
        system: {
            "questions": len(rows),
            "recall@10": statistics.mean(c.recall_at(q, ranked, 10) for c, q, ranked in rows),
            "hit@1": statistics.mean(c.hit_at(q, ranked, 1) for c, q, ranked in rows),
            "hit@5": statistics.mean(c.hit_at(q, ranked, 5) for c, q, ranked in rows),
        }
        for system, rows in answers.items()
    }


def _our_rankings(corpus: Corpus) -> dict[str, list[list[str]]]:
    only_turns = {"kind": ["turn"]} if corpus.rows[0].get("kind") == "turn" else {}

    def ranked(query: str) -> list[str]:
        reply = ours.recall(query, limit=DEPTH, **only_turns)
        rows = [*reply["results"], *reply.get("possibly_stale", ())]
        return [row["external_id"] for row in sorted(rows, key=lambda row: row["rank"])]

    with TemporaryDirectory() as folder:
        import_rows(Path(folder), corpus.rows)
        with closing((ours := Carryover(Path(folder))).client):
            return {"default": [ranked(question.text) for question in corpus.questions]}


def _tool_chars(tools: Sequence[dict[str, Any]]) -> int:
    """Clients don't show a model the output schemas."""
    return _chars([{k: v for k, v in tool.items() if k != "outputSchema"} for tool in tools])


def _chars(value: object) -> int:
    return len(json.dumps(value, ensure_ascii=False, separators=(",", ":")))

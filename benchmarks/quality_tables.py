"""The figures of `quality.measure` as Markdown tables."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

_HEADINGS = {
    "best": "`best`",
    "fast": "`fast`",
    "keywords": "Keywords only",
    "multilingual": "Multilingual",
}
# A label, the evaluation set and its figure, and the target.
_QUALITY = (
    ("Turns, recall@10", "turns", "at10", "0.80 `best`, 0.77 `fast`"),
    ("Turns, recall@5", "turns", "at5", ""),
    ("Facts, recall@10", "facts", "at10", "0.69 `best`, 0.67 `fast`"),
    ("Facts, recall@5", "facts", "at5", ""),
    ("Coding, hit@1", "coding", "at1", "0.72"),
    ("Coding, hit@5", "coding", "at5", "0.92"),
    ("More coding questions, hit@1", "more", "at1", ""),
    ("More coding questions, hit@5", "more", "at5", ""),
    ("Coding questions in other languages, hit@5", "foreign", "at5", ""),
)
_CONFIDENCE = (
    ("Coding questions", "coding", "no_answer", "at most 15%"),
    ("More coding questions", "more", "no_answer", ""),
    ("Coding questions in other languages", "foreign", "no_answer", ""),
    ("LoCoMo questions, on turns", "turns", "no_answer", ""),
    ("LoCoMo questions, on facts", "facts", "no_answer", ""),
    (
        "The coding set's unanswerable questions, half of them near misses",
        "silence",
        "unanswerable",
        "at least 50%",
    ),
    ("More near misses, all about the code base", "silence", "near", ""),
    ("Unrelated prompts", "silence", "unrelated", "at least 92%"),
    ("Unrelated prompts in other languages", "silence", "foreign", ""),
    ("Chatter", "silence", "chatter", ""),
)
_ABLATION = (
    ("Turns@10", "turns", "at10"),
    ("Turns@5", "turns", "at5"),
    ("Facts@10", "facts", "at10"),
    ("Facts@5", "facts", "at5"),
    ("Coding@1", "coding", "at1"),
    ("Coding@5", "coding", "at5"),
    ("More@1", "more", "at1"),
    ("More@5", "more", "at5"),
)


def tables(results: Mapping[str, Any]) -> dict[str, str]:
    return {
        "quality": _by_way(results["ways"], "Figure", _QUALITY, ".3f"),
        "confidence": _by_way(results["ways"], "`no_answer` on", _CONFIDENCE, ".0%"),
        "ablation": _ablation(results["ways"], results["without"]),
    }


def _by_way(
    ways: Mapping[str, Any], heading: str, figures: Iterable[Sequence[str]], style: str
) -> str:
    def cells(name: str, figure: str) -> list[str]:
        return [format(way[name][figure], style) if name in way else "" for way in ways.values()]

    rows = [
        [label, *cells(name, figure), target]
        for label, name, figure, target in figures
        if any(name in scores for scores in ways.values())
    ]
    return _markdown([heading, *(_HEADINGS[way] for way in ways), "Target"], rows)


def _ablation(ways: Mapping[str, Any], without: Mapping[str, Any]) -> str:
    if not without or "fast" not in ways:
        return ""
    columns = [column for column in _ABLATION if column[1] in ways["fast"]]

    def gains(having: Mapping[str, Any], lacking: Mapping[str, Any]) -> list[str]:
        changes = (having[name][figure] - lacking[name][figure] for _, name, figure in columns)
        return [f"{100 * change:+.1f}" if abs(change) >= 0.0005 else "0" for change in changes]

    rows = [[part, *gains(ways["fast"], scores)] for part, scores in without.items()]
    if "best" in ways:
        rows.append(["The reranker (`best`)", *gains(ways["best"], ways["fast"])])
    return _markdown(["Points added by", *(label for label, _, _ in columns)], rows)


def _markdown(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [heading, ["---"] * len(heading), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)

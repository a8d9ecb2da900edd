"""The figures of `quality.measure` as Markdown tables."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

_HEADINGS = {"default": "Default", "keywords": "Keywords only", "multilingual": "Multilingual"}
# A label, the evaluation set and its figure, and the target.
_QUALITY = (
    ("Turns, recall@10", "turns", "at10", "0.87"),
    ("Turns, recall@5", "turns", "at5", ""),
    ("Facts, recall@10", "facts", "at10", "0.735"),
    ("Facts, recall@5", "facts", "at5", ""),
    ("Coding, hit@1", "coding", "at1", "0.84"),
    ("Coding, hit@5", "coding", "at5", "0.97"),
    ("More coding questions, hit@1", "more", "at1", ""),
    ("More coding questions, hit@5", "more", "at5", ""),
    ("Second code base, hit@1", "second", "at1", ""),
    ("Second code base, hit@5", "second", "at5", ""),
    ("Third code base, hit@1", "third", "at1", ""),
    ("Third code base, hit@5", "third", "at5", ""),
    ("Plain questions, untuned, hit@1", "untuned", "at1", ""),
    ("Plain questions, untuned, hit@5", "untuned", "at5", ""),
    ("Coding with tags, hit@1", "tagged", "at1", ""),
    ("Coding with tags, hit@5", "tagged", "at5", ""),
    ("Second code base with tags, hit@1", "second tagged", "at1", ""),
    ("Second code base with tags, hit@5", "second tagged", "at5", ""),
    ("Coding questions in other languages, hit@5", "foreign", "at5", "0.85 multilingual"),
)
_CONFIDENCE = (
    ("Coding questions", "coding", "no_answer", "at most 10%"),
    ("More coding questions", "more", "no_answer", ""),
    ("Questions on the second code base", "second", "no_answer", ""),
    ("Questions on the third code base", "third", "no_answer", ""),
    ("Plain questions", "plain", "no_answer", ""),
    ("Plain questions, untuned", "untuned", "no_answer", ""),
    ("Coding questions, with tags", "tagged", "no_answer", ""),
    ("Coding questions in other languages", "foreign", "no_answer", ""),
    ("LoCoMo questions, on turns", "turns", "no_answer", ""),
    ("LoCoMo questions, on facts", "facts", "no_answer", ""),
    (
        "The coding set's unanswerable questions, half of them near misses",
        "silence",
        "unanswerable",
        "",
    ),
    ("More near misses, all about the code base", "silence", "near", "at least 70%"),
    ("Near misses about the second code base", "silence", "second", ""),
    ("Near misses about the third code base", "silence", "third", ""),
    ("Plain near misses", "silence", "plain", ""),
    ("Plain near misses, untuned", "silence", "untuned", ""),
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
    if not without or "default" not in ways:
        return ""
    columns = [column for column in _ABLATION if column[1] in ways["default"]]

    def gains(having: Mapping[str, Any], lacking: Mapping[str, Any]) -> list[str]:
        changes = (having[name][figure] - lacking[name][figure] for _, name, figure in columns)
        return [f"{100 * change:+.1f}" if abs(change) >= 0.0005 else "0" for change in changes]

    rows = [[part, *gains(ways["default"], scores)] for part, scores in without.items()]
    return _markdown(["Points added by", *(label for label, _, _ in columns)], rows)


def _markdown(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [heading, ["---"] * len(heading), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)

"""The evaluation sets, as entries to store and questions to ask, and how answers are scored."""

import json
import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

DATA = Path(__file__).parent / "data"


class Question(NamedTuple):
    text: str
    answers: frozenset[str]


class Corpus(NamedTuple):
    """What one store holds. Each row is the arguments of `learn`, with an `external_id`."""

    name: str
    rows: list[dict[str, Any]]
    questions: list[Question]
    # The answers that each row stands for, by its external id.
    stands_for: dict[str, frozenset[str]]

    def found(self, question: Question, ranked: Sequence[str], k: int) -> frozenset[str]:
        return question.answers & {answer for row in ranked[:k] for answer in self.stands_for[row]}

    def recall_at(self, question: Question, ranked: Sequence[str], k: int) -> float:
        return len(self.found(question, ranked, k)) / len(question.answers)

    def hit_at(self, question: Question, ranked: Sequence[str], k: int) -> float:
        return float(bool(self.found(question, ranked, k)))


def coding(name: str = "coding") -> Corpus:
    """The memories of one code base. `coding_second` and `coding_third` are others."""
    data = _read(f"{name}.json")
    rows = [
        {"content": e["text"], "kind": e["kind"], "topic": e["topic"], "external_id": e["id"]}
        for e in data["entries"]
    ]
    return Corpus(
        name, rows, _questions(data), {e["id"]: frozenset([e["id"]]) for e in data["entries"]}
    )


def plain(*, tuned: bool) -> list[Corpus]:
    """Small code bases, whose questions are brief and not made to be hard."""
    names = sorted(path.stem for path in (DATA / "plain").iterdir())
    return [coding(f"plain/{name}") for name in names if name.startswith("untuned") != tuned]


def tagged(name: str = "coding") -> Corpus:
    """The same memories, with the tags that distilling asks for."""
    corpus, tags = coding(name), _read("coding_tags.json")[name]
    return corpus._replace(rows=[row | {"tags": tags[row["external_id"]]} for row in corpus.rows])


def more_questions() -> list[Question]:
    """Further questions about the coding set's entries."""
    return _questions(_read("coding_more.json"))


def foreign_questions() -> list[Question]:
    """Questions about the same English entries, in five other languages."""
    return _questions(_read("coding_foreign.json"))


def unanswerable() -> dict[str, list[str]]:
    """Prompts that no entry of the coding set answers, by kind."""
    first, more = _read("coding.json"), _read("coding_more.json")
    return {
        "unanswerable": first["unanswerable"],
        "near": more["unanswerable"],
        "unrelated": more["unrelated"],
        "foreign": _read("coding_foreign.json")["unrelated"],
        "chatter": first["chatter"],
    }


def near_misses(name: str) -> list[str]:
    return _read(f"{name}.json")["unanswerable"]


def locomo(path: Path, track: str) -> list[Corpus]:
    """A corpus for each conversation of a LoCoMo file, on the track `turns` or `facts`."""
    corpora = []
    for sample in json.loads(path.read_bytes()):
        pairs = list({"turns": _turns, "facts": _facts}[track](sample))
        questions = [
            Question(item["question"], evidence)
            for item in sample["qa"]
            if item["category"] <= 4 and (evidence := _turn_ids(item["evidence"]))
        ]
        stands_for = {row["external_id"]: turns for row, turns in pairs}
        name = f"{sample['sample_id']} {track}"
        corpora.append(Corpus(name, [row for row, _ in pairs], questions, stands_for))
    return corpora


def _read(name: str) -> Any:
    return json.loads((DATA / name).read_bytes())


def _questions(data: dict[str, Any]) -> list[Question]:
    return [Question(item["q"], frozenset(item["answers"])) for item in data["questions"]]


def _turns(sample: dict[str, Any]) -> Iterator[tuple[dict[str, Any], frozenset[str]]]:
    for session, at in _sessions(sample):
        for turn in sample["conversation"][session]:
            photo = f" [photo: {turn['blip_caption']}]" if turn.get("blip_caption") else ""
            row = {
                "content": f"{turn['speaker']}: {turn['text']}{photo}",
                "kind": "turn",
                "by": turn["speaker"],
                "session": session,
                "at": at,
                "external_id": turn["dia_id"],
            }
            yield row, _turn_ids(turn["dia_id"])


def _facts(sample: dict[str, Any]) -> Iterator[tuple[dict[str, Any], frozenset[str]]]:
    for session, at in _sessions(sample):
        for speaker, notes in sample["observation"].get(f"{session}_observation", {}).items():
            for number, (text, *cited) in enumerate(notes):
                row = {
                    "content": text,
                    "topic": speaker,
                    "at": at,
                    "dedup": False,
                    "external_id": f"{session}/{speaker}/{number}",
                }
                yield row, _turn_ids(cited)


def _sessions(sample: dict[str, Any]) -> Iterator[tuple[str, str]]:
    conversation = sample["conversation"]
    for name in conversation:
        if re.fullmatch(r"session_\d+", name):
            at = datetime.strptime(
                conversation[f"{name}_date_time"], "%I:%M %p on %d %B, %Y"
            ).replace(tzinfo=UTC)
            yield name, at.isoformat()


def _turn_ids(evidence: object) -> frozenset[str]:
    """Some are malformed: `D:11:26`, or several in one string."""
    found = re.findall(r"D:?(\d+):(\d+)", str(evidence))
    return frozenset(f"D{int(session)}:{int(turn)}" for session, turn in found)

"""The texts and questions that speed is measured with."""

import random
from collections.abc import Iterator, Sequence
from itertools import cycle
from typing import Any, NamedTuple

from benchmarks.corpora import Corpus


class Workload(NamedTuple):
    rows: list[dict[str, Any]]
    questions: list[str]

    @classmethod
    def of(cls, corpora: Sequence[Corpus], questions: int = 101) -> "Workload":
        rows = [row for corpus in corpora for row in corpus.rows]
        asked = sorted({question.text for corpus in corpora for question in corpus.questions})
        return cls(rows, random.Random(0).sample(asked, min(questions, len(asked))))

    def facts(self, count: int, suffix: str = "n") -> Iterator[dict[str, Any]]:
        """The texts over and over, each time with a suffix that no other has."""
        for number, row in zip(range(count), cycle(self.rows)):
            content = f"{row['content']} ({suffix}{number})"
            yield {"content": content, "topic": row.get("topic") or row["by"], "dedup": False}

"""What `make bench` asks of a part, and what it gives one. `parts.py` lists them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks import corpora
from benchmarks.corpora import Corpus
from benchmarks.workload import Workload

Figures = Mapping[str, Any]


class Inputs:
    def __init__(self, locomo: Path | None) -> None:
        self.locomo = locomo

    @cached_property
    def tracks(self) -> dict[str, list[Corpus]]:
        """LoCoMo's conversations on each track, or nothing without its file."""
        path = self.locomo
        return {track: corpora.locomo(path, track) for track in ("facts", "turns")} if path else {}

    @cached_property
    def workload(self) -> Workload:
        every = [corpus for track in self.tracks.values() for corpus in track]
        return Workload.of(every or [corpora.coding()])


class Part(NamedTuple):
    # Returns figures that JSON can hold.
    measure: Callable[[Inputs], Figures]
    # Markdown by name. The page shows each between `<!-- part/name -->` and `<!-- end -->`.
    tables: Callable[[Figures], Mapping[str, str]]


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def milliseconds(timing: Mapping[str, float]) -> str:
    """A result of `in_turns`: the median, and the 95th percentile in brackets."""
    return f"{timing['median']:.1f} ({timing['p95']:.0f})"

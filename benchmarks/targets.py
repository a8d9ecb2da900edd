"""The targets for speed and size, each beside the figure that it is judged by."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from benchmarks.first_release import NAME as _FIRST
from benchmarks.ours import Carryover
from benchmarks.part import Figures, table
from benchmarks.peers import PEERS
from benchmarks.scale import before

_US = Carryover.name


class _Target(NamedTuple):
    label: str
    part: str
    figure: Callable[[Figures], float]
    at_least: float = 0
    at_most: float = float("inf")

    def row(self, figures: Figures | None) -> list[str]:
        bound = f"at least {self.at_least:,g}" if self.at_least else f"at most {self.at_most:,g}"
        if figures is None:
            return [self.label, "not yet", bound, ""]
        value = self.figure(figures)
        met = "yes" if self.at_least <= value <= self.at_most else "**no**"
        return [self.label, format(value, ".2f" if value < 50 else ",.0f"), bound, met]


def _ratio(timings: Figures, one: str, other: str) -> float:
    return timings[one]["median"] / timings[other]["median"]


def _lead(timings: Figures) -> float:
    return min(_ratio(timings, peer.name, _US) for peer in PEERS)


def _inspect_slowing(figures: Figures) -> float:
    views = (figures["calls"][f"inspect {view}"] for view in ("status", "recent", "topics"))
    return max(_ratio(timings, "1000000", "10000") for timings in views)


def _import_slowing(rates: Figures) -> float:
    few, many = rates.values()
    return few["import"] / many["import"]


_TARGETS = (
    _Target(
        "`recall`, times as fast as the faster peer",
        "costs",
        lambda f: _lead(f["search"]),
        at_least=10,
    ),
    _Target(
        "`learn`, times as fast as the faster peer",
        "costs",
        lambda f: _lead(f["save"]),
        at_least=6,
    ),
    _Target(
        "Questions in other languages, hit@5, after a default `setup` by such a user",
        "languages",
        lambda f: f["other"]["at5"],
        at_least=0.85,
    ),
    _Target(
        "Characters in the tool list, without output schemas",
        "costs",
        lambda f: f["tool_list_chars"][_US],
        at_most=9000,
    ),
    _Target(
        "Resident memory, as a share of the smaller peer's",
        "costs",
        lambda f: f["resident_mb"][_US] / min(f["resident_mb"][peer.name] for peer in PEERS),
        at_most=1,
    ),
    _Target(
        "Characters in a 5-row reply, median",
        "costs",
        lambda f: f["reply_chars"]["median"],
        at_most=1500,
    ),
    _Target(
        "The same with LoCoMo's own dates, which make every row stale",
        "costs",
        lambda f: f["stale_reply_chars"]["median"],
        at_most=1500,
    ),
    _Target(
        "Keyword-mode recall, times as long as a bare FTS5 query",
        "keywords",
        lambda f: _ratio(f, "recall", "bare"),
        at_most=2,
    ),
    _Target(
        f"`recall` with 100,000 entries, times as fast as release {_FIRST}'s `fast`",
        "growth",
        lambda f: _ratio(f["calls"]["recall"], before(100_000), "100000"),
        at_least=3,
    ),
    _Target(
        "The same with 1,000,000",
        "growth",
        lambda f: _ratio(f["calls"]["recall"], before(1_000_000), "1000000"),
        at_least=3,
    ),
    _Target(
        "Resident MB with 1,000,000 entries",
        "growth",
        lambda f: f["resident_mb"]["1000000"],
        at_most=500,
    ),
    _Target(
        "`learn` with 100,000 entries, times as long as with 10,000",
        "growth",
        lambda f: _ratio(f["calls"]["learn"], "100000", "10000"),
        at_most=3,
    ),
    _Target(
        "`inspect status`, `recent` or `topics` with 1,000,000, the same, for the worst",
        "growth",
        _inspect_slowing,
        at_most=3,
    ),
    _Target(
        f"Calls a second on PostgreSQL, times as many as release {_FIRST}",
        "servers",
        lambda f: f["steady"]["calls_per_second"] / f["first_release"]["calls_per_second"],
        at_least=6,
    ),
    _Target(
        "Import's rate, as a share of the model's own",
        "import",
        lambda f: [rates["import"] / rates["bare"] for rates in f.values()][-1],
        at_least=0.7,
    ),
    _Target(
        "Import of four times the entries, times as long for each",
        "import",
        _import_slowing,
        at_most=1.1,
    ),
    _Target(
        "Start to the tool list, times as long as a one-tool server",
        "start",
        lambda f: max(f["empty"], f["largest"]) / f["one tool"],
        at_most=1.2,
    ),
)


def targets(figures: Mapping[str, Figures]) -> str:
    rows = [target.row(figures.get(target.part)) for target in _TARGETS]
    return table(["", "Measured", "Target", "Met"], rows)

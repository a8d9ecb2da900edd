"""The figures of `beside_peers` and `scale` as Markdown tables."""

from benchmarks import first_release
from benchmarks.beside_peers import IN_USE, MODEL
from benchmarks.ours import Carryover
from benchmarks.part import Figures, milliseconds, table
from benchmarks.peers import PEERS
from benchmarks.scale import SIZES, before

_US = Carryover.name
_PEERS = [peer.name for peer in PEERS]
_SCORES = (
    ("turns", "recall@10"),
    ("facts", "recall@10"),
    ("coding", "hit@1"),
    ("coding", "hit@5"),
)


def peer_quality(figures: Figures) -> dict[str, str]:
    columns = [(track, score) for track, score in _SCORES if track in figures]
    rows = [
        [system, *(f"{figures[track][system][score]:.3f}" for track, score in columns)]
        for system in figures["coding"]
    ]
    asked = [figures[track][f"{_US} default"]["questions"] for track, _ in columns]
    header = ["", *(f"{track.capitalize()}, {score}" for track, score in columns)]
    return {"table": table(header, [*rows, ["Questions", *asked]])}


def costs(figures: Figures) -> dict[str, str]:
    systems, search, resident = [_US, *_PEERS], figures["search"], figures["resident_mb"]
    reply, blanks = "{median:,.0f}, and at most {most:,}".format_map, [""] * len(_PEERS)
    rows = [
        ["Search, ms", *(milliseconds(search[name]) for name in systems)],
        ["The same in a store that is in use", milliseconds(search[IN_USE]), *blanks],
        ["A question's embedding alone, ms", milliseconds(search[MODEL]), *blanks],
        ["Save, ms", *(milliseconds(figures["save"][name]) for name in systems)],
        ["Resident MB", *(f"{resident[name]:.0f}" for name in systems)],
        ["Characters in the tool list", *(f"{figures['tool_list_chars'][n]:,}" for n in systems)],
        ["Characters in a 5-row reply", reply(figures["reply_chars"]), *blanks],
        ["The same with every row stale", reply(figures["stale_reply_chars"]), *blanks],
    ]
    peers = (f"{peer.name} {peer.version}" for peer in PEERS)
    return {"table": table([f"With {figures['entries']} entries", _US, *peers], rows)}


def growth(figures: Figures) -> dict[str, str]:
    columns = [*map(str, SIZES), *map(before, SIZES[1:])]
    first, resident = figures["first_recall_seconds"], figures["resident_mb"]
    rows = [
        [f"`{call}`, ms", *(milliseconds(timings[name]) for name in columns)]
        for call, timings in figures["calls"].items()
    ]
    rows.append(["From the start to the first answer, s", *(f"{first[n]:.1f}" for n in columns)])
    rows.append(["Resident MB", *(f"{resident[name]:.0f}" for name in columns)])
    earlier = (f"{size:,} in release {first_release.NAME}" for size in SIZES[1:])
    return {"table": table(["Entries", *(f"{size:,}" for size in SIZES), *earlier], rows)}


def keywords(figures: Figures) -> dict[str, str]:
    labels = {
        "recall": "Keyword-mode recall",
        "bare": "A bare FTS5 query for the question's words",
        "bare without stop words": "The same without stop words",
    }
    rows = [[label, milliseconds(figures[name])] for name, label in labels.items()]
    return {"table": table(["With 10,000 entries", "ms"], rows)}


def start(figures: Figures) -> dict[str, str]:
    labels = {
        "empty": "Carryover, empty store",
        "largest": "Carryover, 1,000,000 entries",
        "one tool": "A one-tool server on the same SDK",
    }
    rows = [[label, f"{figures[name]:.2f}"] for name, label in labels.items()]
    return {"table": table(["Start to the tool list", "s"], rows)}


def importing(figures: Figures) -> dict[str, str]:
    rows = [
        [f"{int(size):,}", f"{rates['import']:.0f}", f"{rates['bare']:.0f}"]
        for size, rates in figures.items()
    ]
    return {"table": table(["Entries", "Imported a second", "Embedded by the model alone"], rows)}

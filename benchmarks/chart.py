"""A bar chart of Carryover beside the peers, as an SVG that reads on light and dark pages."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from benchmarks.ours import Carryover
from benchmarks.peers import PEERS

_LABELS, _PANEL, _BAR, _ROW, _TOP = 150, 230, 160, 28, 56
_OURS, _THEIRS = "#2563eb", "#9ca3af"


class _Panel(NamedTuple):
    title: str
    better: str
    values: list[float]
    style: str


def chart(figures: Mapping[str, Any]) -> str:
    """Each peer is shown with the mode that finds most, and timed in its default one."""
    systems = [Carryover.name, *(peer.name for peer in PEERS)]
    panels = []
    for track, score in (("turns", "recall@10"), ("coding", "hit@1")):
        if modes := figures["peers"].get(track):
            best = [max(v[score] for k, v in modes.items() if k.startswith(s)) for s in systems]
            panels.append(_Panel(f"{track.capitalize()}, {score}", "higher", best, ".2f"))
    times = [figures["costs"]["search"][system]["median"] for system in systems]
    panels.append(_Panel("Search, ms", "lower", times, ".1f"))

    width, height = _LABELS + _PANEL * len(panels), _TOP + _ROW * len(systems) + 10
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
        ' font-family="sans-serif" font-size="13" fill="#111827">',
        f'<rect width="{width}" height="{height}" rx="6" fill="white"/>',
        *(_text(12, _TOP + _ROW * row + 14, system) for row, system in enumerate(systems)),
    ]
    for column, panel in enumerate(panels):
        parts += _draw(panel, _LABELS + _PANEL * column, systems)
    return "\n".join([*parts, "</svg>\n"])


def _draw(panel: _Panel, x: int, systems: list[str]) -> Iterator[str]:
    yield _text(x, 24, panel.title, ' font-weight="bold"')
    yield _text(x, 42, f"{panel.better} is better", ' fill="#6b7280"')
    for row, (system, value) in enumerate(zip(systems, panel.values, strict=True)):
        y, length = _TOP + _ROW * row, round(_BAR * value / max(panel.values))
        colour = _OURS if system.startswith(Carryover.name) else _THEIRS
        yield f'<rect x="{x}" y="{y}" width="{length}" height="20" fill="{colour}"/>'
        yield _text(x + length + 6, y + 14, format(value, panel.style))


def _text(x: int, y: int, words: str, attributes: str = "") -> str:
    return f'<text x="{x}" y="{y}"{attributes}>{words}</text>'

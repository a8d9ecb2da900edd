"""Placing topics on a drawing, with linked ones together and no two names overlapping."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from carryover.browse.topics import MOST_COUNTED, Tie, TopicCard

LABEL_CHARS = 18

_Points = NDArray[np.float64]
# What a node and its name take up.
_CELL = np.array([132.0, 66.0])
_STEPS = 120
_SPRING = 0.25
_GRAVITY = np.array([0.07, 0.2])
_REPULSION = 1_600.0
_LONGEST_STEP = 40.0


class Node(NamedTuple):
    card: TopicCard
    x: int
    y: int
    radius: int


class Edge(NamedTuple):
    tie: Tie
    start: Node
    end: Node


class Graph(NamedTuple):
    nodes: list[Node]
    edges: list[Edge]
    width: int
    height: int
    label_chars: int = LABEL_CHARS


def lay_out(topics: Sequence[TopicCard], ties: Sequence[Tie]) -> Graph | None:
    """The same topics always give the same drawing. Without a link there is nothing to draw."""
    if not ties:
        return None
    topics = sorted(topics, key=lambda card: card.topic.name)
    place = {card.topic.id: number for number, card in enumerate(topics)}
    pull = np.zeros((len(topics), len(topics)))
    for tie in ties:
        pull[place[tie.link.source], place[tie.link.target]] = 0.3 + tie.strength
    points = _apart(_relaxed(pull + pull.T))
    points += _CELL / 2 - points.min(axis=0)
    nodes = [
        Node(card, round(x), round(y), round(7 + 12 * (card.size / MOST_COUNTED) ** 0.5))
        for card, (x, y) in zip(topics, points.tolist(), strict=True)
    ]
    edges = [Edge(t, nodes[place[t.link.source]], nodes[place[t.link.target]]) for t in ties]
    width, height = (points.max(axis=0) + _CELL * [0.5, 0.7]).round().astype(int).tolist()
    return Graph(nodes, edges, width, height)


def _relaxed(pull: _Points) -> _Points:
    """Links pull, all nodes repel, and a flattened well keeps the drawing wide."""
    order = np.arange(len(pull))
    # A sunflower's spiral: even, and with no two points alike.
    spiral = 60 * np.sqrt(order + 1) * np.exp(2.4j * order)
    points = np.column_stack([spiral.real, spiral.imag])
    pull = pull / np.sqrt(np.maximum(np.outer(pull.sum(0), pull.sum(0)), 1)) ** 0.5
    # Nothing else holds an unlinked topic near the rest.
    gravity = _GRAVITY * np.where(pull.any(axis=1), 1, 2)[:, None]
    for step in range(_STEPS):
        gaps = points[:, None] - points[None]
        squares = (gaps**2).sum(axis=2) + 1
        force = (gaps * (_REPULSION / squares - _SPRING * pull)[..., None]).sum(axis=1)
        longest = _LONGEST_STEP * (1 - step / _STEPS)
        points = points + np.clip(force - gravity * points, -longest, longest)
    return points


def _apart(points: _Points) -> _Points:
    """Push each overlapping pair apart, along the axis on which it overlaps least."""
    others = ~np.eye(len(points), dtype=bool)
    for _ in range(_STEPS):
        gaps = (points[:, None] - points[None]) / _CELL
        overlap = 1 - np.abs(gaps)
        touching = (overlap > 0).all(axis=2) & others
        if not touching.any():
            break
        least = overlap == overlap.min(axis=2, keepdims=True)
        push = np.sign(gaps) * (overlap / 2 + 0.01) * least * touching[..., None]
        points = points + push.sum(axis=1) * _CELL
    return points

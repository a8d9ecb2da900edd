"""Other memory systems' words for Carryover's, shared by their tool sets and their importers."""

from carryover.domain.records import Kind

CRYSTAL_KINDS: dict[str, Kind] = {
    "decision": "decision", "goal": "goal", "rule": "constraint", "lesson": "pattern",
    "skill": "pattern", "workflow": "pattern", "person": "fact", "event": "fact", "fact": "fact",
    "conversation": "fact",
}  # fmt: skip


def rating_of(fraction: float) -> int:
    """A value from 0 to 1 as one from 1 to 5."""
    return round(1 + 4 * min(max(fraction, 0.0), 1.0))


def fraction_of(rating: int) -> float:
    return (rating - 1) / 4

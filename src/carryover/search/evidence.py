"""What is known of how well a text answers a question, as it passes through ranking."""

from collections.abc import Mapping, Set
from typing import NamedTuple


class Closeness(NamedTuple):
    """How near a text's closest passage is to a question in meaning."""

    # The cosine hardly depends on what else is stored.
    cosine: float
    passage: int
    # The cosine of each of the question's words, as it is used there.
    by_word: Mapping[str, float]


class Candidate(NamedTuple):
    text: int
    score: float
    # The rarity of the question's terms that it holds, and the part of its score due to them.
    shared: float
    keyword_score: float
    closeness: Closeness | None
    topic_name: str | None
    # Whether it is from the period, and by the author, that the question names.
    in_period: bool
    by_author: bool


class Evidence(NamedTuple):
    """What confidence is judged on."""

    # The share of the question's words that the text has, weighted by rarity.
    coverage: float
    # The same words, counted in units of the rarest possible one.
    rare_words: float
    cosine: float | None
    by_word: Mapping[str, float]
    passage: str
    terms: Set[str]

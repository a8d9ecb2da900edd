"""What each part of ranking counts for. docs/search.md shows what each adds."""

from typing import NamedTuple


class Weights(NamedTuple):
    """Scores are log odds, so that they add. Setting a weight to 0 takes that part out."""

    # For each point of BM25, and each standard deviation by which a vector stands out.
    keywords: float = 0.45
    meaning: float = 1.25
    # BM25 is scaled by the share of the question that it stands for, to this power. One chance
    # word of a paraphrase then can't outvote its meaning.
    coverage: float = 0.5
    # Whether the question's vector leans to its rare words, and how far from what entries share.
    rare_words: bool = True
    common_ground: float = 0.07

    # The share of the way that an entry moves to the score of: the best turn beside it, the
    # question that it answers, and the best entry of its session and day.
    neighbours: float = 0.2
    answer: float = 0.3
    occasion: float = 0.4

    # For being from the period, by the author or in the topic that the question names.
    period: float = 5.0
    author: float = 3.0
    topic: float = 2.0
    # For saying when, if the question asks when.
    time_told: float = 2.0
    # For each factor of e in length: "Thanks, Ana!" resembles many questions and answers none.
    length: float = 1.2
    # For each logit of the reranker.
    reranker: float = 0.3

    def half_understood(self) -> "Weights":
        """For a model outside its language, where it sees little more than spelling."""
        return self.without_model()._replace(meaning=self.meaning / 3)

    def without_model(self) -> "Weights":
        """Keywords count for more, and in full, when they are all there is."""
        return self._replace(keywords=self.keywords * 1.8, coverage=0, meaning=0)

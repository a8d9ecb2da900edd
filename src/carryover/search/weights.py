"""What each part of ranking counts for. docs/benchmarks.md shows what each adds."""

from typing import NamedTuple


class Weights(NamedTuple):
    """Scores are log odds, so that they add. Setting a weight to 0 takes that part out."""

    # For each unit of rarity in the words that a text shares with the question.
    keywords: float = 0.52
    # For each point of BM25, which also minds how much of the text they are. So does a vector,
    # beside which it adds nothing.
    bm25: float = 0
    # Both are scaled by the share of the question that they stand for, to this power. One chance
    # word of a paraphrase then can't outvote its meaning.
    coverage: float = 0.5
    # For each standard deviation by which a vector stands out.
    meaning: float = 1.35
    # The part of that which is judged for each of the question's words on its own.
    each_word: float = 0.35
    # Whether the question's vector leans to its rare words, and how far from what entries share.
    rare_words: bool = True
    common_ground: float = 0.07

    # Whether a turn borrows the words of those around it, and the part of its meaning that is
    # judged together with theirs.
    words_around: bool = True
    meaning_around: float = 0.7
    # For each sign that a turn tells something.
    substance: float = 0.7
    # The share of the way that an entry moves to the score of the question that it answers, and to
    # that of the best entry of its session and day.
    answer: float = 0.1
    same_day: float = 0.25

    # For being from the period, by the author or in the topic that the question names.
    period: float = 5.0
    author: float = 3.0
    topic: float = 2.0
    # For having the commit that the question names. To a model, any hash resembles any other.
    commit: float = 10.0
    # For saying when, if the question asks when.
    time_told: float = 2.0
    # For each factor of e in length: "Thanks, Ana!" resembles many questions and answers none.
    length: float = 1.0
    # For each logit of the reranker.
    reranker: float = 0.25

    def half_understood(self) -> "Weights":
        """For a model outside its language, where it sees little more than spelling."""
        return self.without_model()._replace(meaning=self.meaning / 3)

    def without_model(self) -> "Weights":
        """Keywords count for more, and in full, when they are all there is."""
        return self._replace(
            keywords=self.keywords and 0.6,
            bm25=0.2,
            coverage=0,
            meaning=0,
            answer=self.answer and 0.4,
            same_day=self.same_day and 0.35,
            length=self.length / 2,
        )

"""Reads a large store's common words ahead, so that no search has to wait for their places."""

from collections import Counter
from collections.abc import Callable

from carryover.entries.context import Context
from carryover.search.text import query_terms

# The words are taken from this many runs of texts, from all over the store.
_RUNS, _RUN = 200, 10
# The golden ratio, which falls in step with nothing that repeats.
_STRIDE = 0.618_034
# Most of what a process keeps, at five bytes for each text that holds a word.
_MOST_PLACES = 5_200_000
_AT_ONCE = 2


def read_common_words(context: Context, is_stopping: Callable[[], bool]) -> None:
    """In many short transactions, the commonest first."""
    with context.store.read(context.workspace) as tx:
        last = tx.vectors.filled_through(context.searcher.models.identity or "")
        starts = (int(last * (run * _STRIDE % 1)) for run in range(_RUNS))
        sample = [each for start in starts for each in tx.texts.after(start, _RUN)]
    counts = Counter(term for each in sample for term in query_terms(each.entry.content))
    terms, places = [term for term, _ in counts.most_common()], 0
    for start in range(0, len(terms), _AT_ONCE):
        if places > _MOST_PLACES or is_stopping():
            return
        with context.store.read(context.workspace) as tx:
            places += sum(
                tx.keywords.frequencies(terms[start : start + _AT_ONCE]).texts_with.values()
            )

"""Words that any request may have, whatever it is about.

In a small store they are rare, and keyword search would take two of them for a shared subject.
"""

from carryover.search.text import query_words

_WORDS = """
    able actually add added adding already always another anyone around ask asked asking away bad
    best better big bit change changed changes changing check code come create currently different
    double easy else enough even ever every everything explain far fast few find first fix fixed
    fixing get gets getting give go going good got happen happens help here idea ideas implement
    instead keep kind know last least less let like little long longer look looks lot lots make
    makes making many may maybe mean means mind must near need needed needs never new next now
    often old once one ones only out over own part per pretty probably put quick quickly quite
    rather ready real really right same say says second see seem seems show shows simple simply
    since small someone start still sure take takes taking tell thing things think three time today
    together try trying two until up use used uses using want wanted wants way well whether
    without work working works write writing written wrong yet
"""
_EVERYDAY = frozenset(_WORDS.split())


def without_everyday_words(text: str) -> str:
    """Unless that leaves one ordinary word or none, which would pass for a whole subject."""
    rest = " ".join(word for word in text.split() if word.strip(".,;:!?").lower() not in _EVERYDAY)
    words = query_words(rest)
    is_telling = len(words) > 1 or any(len(word.parts) > 1 for word in words)
    return rest if is_telling else text

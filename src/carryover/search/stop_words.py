"""Words that say nothing about a subject, spelled as `text` folds them."""

_ENGLISH = """
a about after again all also am an and any are aren as at be because been before being both but by
can could couldn d did didn do does doesn doing don during each for from had has have having he her
here hers herself him himself his how i if in into is isn it its itself just ll m me might more most
much my myself no nor not of on or other our ours re s she should shouldn so some such t than that
the their theirs them themselves then there these they this those through to too us ve very was wasn
we were weren what when where which while who whom whose why will with would wouldn you your yours
"""

STOP_WORDS = frozenset(_ENGLISH.split())

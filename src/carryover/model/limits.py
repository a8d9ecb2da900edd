"""The sizes past which Carryover refuses. Nothing is ever cut silently."""

ENTRY_CHARS = 100_000
QUERY_CHARS = 10_000
NAME_CHARS = 500
LIST_ITEMS = 200
PHRASINGS = 8
RECALL_RESULTS = 50
CHECKPOINT_MEMORIES = 50
REQUEST_BYTES = 8 * 1024 * 1024
REQUEST_VALUES = 250_000
NESTING = 32
REPLY_CHARS = 24_000
BRIEFING_CHARS = 4_000
SHORTEST_BRIEFING = 200

# Redaction markers can be longer than what they replace, so stored text may be this much longer.
REDACTED_GROWTH = 4

# On the web page: the rows of a list, and how far a size is counted.
PAGE_ROWS = 20
MOST_COUNTED = 100

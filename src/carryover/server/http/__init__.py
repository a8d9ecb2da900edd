"""`carryover serve --http`: a server with no state of its own, for callers elsewhere."""

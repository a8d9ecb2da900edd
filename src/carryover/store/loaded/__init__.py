"""The search indexes as a process keeps them in memory, the same for every engine.

Only vectors and the places of words are kept. What passes a filter is asked of the database every
time, so no change by another process can be missed. numpy is imported on first use.
"""

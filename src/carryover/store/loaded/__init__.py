"""What a process keeps in memory to search, the same for every engine.

That is the vectors, the places of words, and what passes the usual filters. Each transaction first
catches up with what any process has written. numpy is imported on first use.
"""

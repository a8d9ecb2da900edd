"""Spaces: one memory across machines and teammates, over any git remote.

A sync fetches the remote's tip, takes in what is new, and commits this store's changes on top of
that tip. A push that lost a race starts again, so git never merges, and whoever syncs second is the
one who settles two edits. What is to be sent is worked out from the store each time: there is no
outbox, and the local clone is only a cache.
"""

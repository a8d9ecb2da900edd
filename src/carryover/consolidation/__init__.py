"""Consolidation: the user's agent distils atoms, and Carryover checks and applies the result.

Hooks import `progress`, `rules`, `scenes` and `background`, so those stay quick to import.
"""

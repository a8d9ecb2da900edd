"""Consolidation: the user's agent distils conversations and notes, and Carryover checks the result.

Hooks import `background`, so it stays quick to import.
"""

"""Entries, topics and sessions as records, for doors that give them in shapes of their own."""

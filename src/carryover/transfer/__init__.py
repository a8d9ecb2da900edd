"""Bringing memories in: a reader for each format, and the one pipeline that stores their items."""

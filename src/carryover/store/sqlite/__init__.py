"""The local engine: one SQLite file that any number of processes share."""

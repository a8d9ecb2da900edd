"""Using a remote Carryover in place of a local store, and answering the machines that do.

A function marked `@served` runs where the store is. Whatever it needs to know of the caller's files
it asks of a `Site`, which on a server is a `Visitor`. So each feature is written once.
"""

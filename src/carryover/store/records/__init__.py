"""The verbs of a transaction, in SQL that every engine takes."""

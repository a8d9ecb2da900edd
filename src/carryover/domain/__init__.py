"""Plain typed records and pure rules. No I/O, and nothing beyond the standard library."""

"""What Carryover does: one file per verb, over a `Context`."""

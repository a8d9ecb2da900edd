"""Pure functions of text: redaction, dates, sameness, quoting. No I/O."""

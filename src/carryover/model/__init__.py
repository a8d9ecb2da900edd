"""Plain records, filters, limits and errors. No I/O."""

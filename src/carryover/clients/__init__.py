"""The programs that people run agents in: what each is like, and connecting it to Carryover."""

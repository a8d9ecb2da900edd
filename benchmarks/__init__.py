"""Measures Carryover's recall and speed. docs/benchmarks.md has the method and the results."""

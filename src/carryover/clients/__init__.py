"""Connecting Carryover to the programs that run agents, by editing their settings."""

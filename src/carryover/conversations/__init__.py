"""Remembering a conversation without the agent's help, from what the client records."""

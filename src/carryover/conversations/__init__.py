"""Remembering a conversation without the agent's help: by rules, from what the client records."""

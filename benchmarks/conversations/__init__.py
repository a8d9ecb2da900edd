"""Real conversations, replayed through the hooks."""

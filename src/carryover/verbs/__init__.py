"""What an agent can ask: one file for each tool."""

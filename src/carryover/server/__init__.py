"""The MCP server. Importing the SDK is slow, so nothing does so unless it is about to serve."""

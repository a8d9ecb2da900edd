"""Each tool's arguments, declared once: MCP schemas, commands and the reference come from here.

A declaration's docstring is the description that agents read, and every session pays for it.
"""

"""What hooks add to an agent's context, and the record of it.

A prompt waits for these modules, so each imports only what its own kind of request needs.
"""

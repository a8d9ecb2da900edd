"""One file for each client, named as `--client` names it, with its `Client` as `CLIENT`.

Every tool call waits for its client's file. So that imports only `client` and the modules that
Python starts with, and each method imports the rest of what it needs.
"""

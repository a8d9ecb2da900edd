"""The names of the formats that can be imported and exported."""

# Each is a module in transfer/readers. A path is of the first format that it fits.
IMPORT_FORMATS = (
    "carryover",
    "crbro",
    "tmem",
    "crystal",
    "specstory",
    "beads",
    "exovault",
    "server-memory",
    "mem0",
    "jsonl",
    "csv",
    "markdown",
    "git",
)
OTHER_NAMES = {"json": "jsonl", "md": "markdown", "obsidian": "markdown", "tsv": "csv"}
EXPORT_FORMATS = ("jsonl", "markdown")

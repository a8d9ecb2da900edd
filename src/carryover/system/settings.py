"""Every setting's default and meaning. `make docs` writes docs/settings.md from this."""

Declared = dict[str, tuple[str | int | bool, str]]

# fmt: off
SECTIONS: dict[str, Declared] = {
    "The store": {
        "database_url": ("",
            "A `postgresql://` URL. Without one, the store is `memory.db` in the home folder."),
        "server_url": ("",
            "A [remote Carryover](deploy.md) to use in place of a local store, or `off`. "
            "`setup --server` writes it."),
        "server_key": ("", "Its key, if not the one that `setup --server` has saved."),
        "workspace": ("default", "Workspaces share nothing. Over HTTP the key decides."),
        "person": ("local",
            "Whose conversations and preferences these are, in a workspace that several "
            "[people](deploy.md) use. Over HTTP the key decides."),
        "lock_wait_ms": (30_000, "How long a write waits for another."),
        "keep_backups": (7, "How many daily [backups](backups.md) are kept. 0 makes none."),
        "pool_size": (10, "The most PostgreSQL connections of one process."),
        "index_memory_mb": (1_024,
            "How much of the search indexes a server keeps in memory, for all its workspaces. "
            "The one that was searched last is kept whatever its size."),
    },
    "Models": {
        "models": ("default",
            "`default`, `multilingual`, or `off` for keywords only. After a change, entries are "
            "embedded again in the background, and [search](search.md) keeps working."),
        "embedder": ("",
            "Another embedder: a Hugging Face name, `name@revision`, or a folder. It needs an "
            "ONNX file, or BERT-family safetensors."),
        "reranker": ("off",
            "A cross-encoder, named in the same way, such as "
            "`cross-encoder/ms-marco-MiniLM-L6-v2`. It reads the best rows again, unless `effort` "
            "is `fast`."),
        "query_prefix": ("", "What the embedder's model card asks to have before a question."),
        "passage_prefix": ("", "What it asks to have before a stored text."),
        "model_cache": ("",
            "Where models are kept, if not in your user's cache folder. A cached model loads "
            "without the network."),
    },
    "Hooks": {
        "off": (False,
            "Hooks add nothing, and no hook, tool or command stores anything. For one session, "
            "set `CARRYOVER_OFF=1`."),
        "server_wait_ms": (300, "How long a hook waits for a server before it uses keywords."),
        "headless_is_typed": (False,
            "Take prompts sent through `claude -p`, Claude's SDK, `codex exec` and the like as "
            "your own, for an app that runs the client that way while you type."),
        "keep_turns_days": (90,
            "How long a message is kept, from the day that it was stored. With 0, none is stored "
            "and the stored ones go. Memories, handoffs and pinned messages stay."),
    },
    "Distilling": {
        "distil": (False,
            "[Distil conversations](distilling.md) in the background. `setup` asks, and writes "
            "your answer here as `on` or `off`."),
        "distil_chars_per_day": (300_000,
            "How many characters those runs may be handed in any 24 hours."),
        "consolidate_every": (10, "How many unread prompts, or new notes, make a run due."),
        "consolidate_with": ("off",
            "`claude`, `codex`, `copilot`, `gemini` or `opencode`: the client for background "
            "runs on saved notes, and for the conversations of clients that can't run headless."),
        "consolidate_model": ("",
            "The model that the named client is asked to use, or with none named, any client. "
            "Without it, conversations go to a small model and notes to the client's usual one."),
        "consolidate_runs_per_day": (4,
            "The cap on background runs on notes, for all projects together. Failed runs count."),
        "consolidate_seconds": (600, "The time limit of any background run. At most 840."),
    },
    "Spaces": {
        "author": ("",
            "The name that your entries carry in a [space](sharing.md), if not git's `user.name`."),
        "checkpoint_sync_seconds": (5, "How long `checkpoint` waits for all spaces to sync."),
        "git_timeout_seconds": (30, "The time limit of one git command."),
    },
    "Servers": {
        "tools": ("native", "The [tool sets](migrating.md) that `serve` offers without `--tools`."),
        "allowed_hosts": ("", "More names by which `serve --http` may be reached."),
        "allowed_origins": ("", "Web origins that may call it."),
        "rate_limit": (6_000, "Requests a minute, for each key on each server."),
        "default_vault": ("", "The vault of an ExoVault call that names none."),
    },
}
# fmt: on

DEFAULTS = {key: default for keys in SECTIONS.values() for key, (default, _) in keys.items()}

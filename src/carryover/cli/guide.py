"""What `--help` says beyond each command's own text: where it belongs, and examples."""

SECTIONS = {
    "Remember and recall": ("learn", "recall", "wake", "checkpoint", "consolidate"),
    "Look and correct": ("ui", "review", "inspect", "why", "revise", "link", "forget", "maintain"),
    "Set up": ("setup", "doctor", "models", "project", "serve", "completion"),
    "Move and share": ("import", "export", "backup", "restore", "space", "key"),
    "Run by clients": ("hook", "tmem"),
}

EXAMPLES = {
    "learn": (
        'learn "Staging deploys from the release branch." --topic deploy',
        'learn "The pool holds 10 connections." --source src/db.py#L10-20',
        'learn "Drop the v1 API." --kind goal --due 2027-03-01',
        'learn "Use pnpm, never npm." --kind constraint --guard-command "npm install"',
        'learn "Keep commit subjects short." --kind preference --scope global',
        "learn --kind map --topic billing < notes.txt",
    ),
    "recall": (
        "recall how do we deploy to staging",
        'recall "pool size" --as-of 2026-05-01',
        "recall timeouts --kind error --scope all --json",
    ),
    "wake": ("wake", "wake --project ~/code/shop --budget 1500"),
    "checkpoint": (
        'checkpoint "Moved exports to the queue. Next: retries."',
        'checkpoint "Chose a queue." --memories - < memories.json',
    ),
    "consolidate": (
        "consolidate begin --json",
        "consolidate commit --lease LEASE --memories - < memories.json",
        "consolidate undo",
    ),
    "ui": ("ui", "ui --port 8400 --no-browser"),
    "inspect": ("inspect status", "inspect topic --topic deploy", "inspect history c41f07a2be93"),
    "review": ("review",),
    "why": ("why", "why c41f07a2be93"),
    "revise": (
        "revise verify c41f07a2be93",
        'revise supersede c41f07a2be93 --content "The pool holds 25 connections."',
        "revise rename --topic deploy --to releases",
        "revise retract --branch try-graphql",
    ),
    "link": ("link billing invoices --type dependency", "link billing invoices --remove"),
    "forget": (
        "forget c41f07a2be93",
        'forget --text "the audit is in March"',
        "forget --topic salaries",
    ),
    "maintain": ("maintain --dry-run",),
    "setup": ("setup", "setup --client codex --yes", "setup --remove"),
    "doctor": ("doctor", "doctor --fix"),
    "models": ("models", "models multilingual"),
    "project": ("project isolated ~/clients", "project off", "project merge old-name new-name"),
    "completion": (
        "completion bash > ~/.local/share/bash-completion/completions/carryover",
        "completion zsh > ~/.zfunc/_carryover",
        "completion fish > ~/.config/fish/completions/carryover.fish",
    ),
    "import": (
        "import CLAUDE.md",
        "import . --format git",
        "import ~/.crbro --dry-run",
        "import --undo RUN",
    ),
    "export": ("export --output memory.jsonl", "export --format markdown --output vault"),
    "backup": ("backup", "backup memory-copy.db"),
    "restore": ("restore memory-copy.db",),
    "space": (
        "space create web git@example.com:team/memory.git",
        "space share web --topic deploy",
        "space create me git@example.com:ana/memory.git --personal --encrypt",
        "space sync",
    ),
    "key": ("key create ci --workspace acme --read-only", "key revoke ci"),
    "serve": ("serve", "serve --tools native,crbro", "serve --http --port 8765"),
    "hook": ("hook --client codex < event.json",),
    "tmem": ("tmem consolidate-context", "tmem mark-done"),
}


def epilog(command: str) -> str | None:
    """The `\\b` keeps click from rewrapping the lines."""
    lines = [f"  carryover {example}" for example in EXAMPLES.get(command, ())]
    return "\n".join(["\b", "Examples:", *lines]) if lines else None

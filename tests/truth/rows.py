"""Short ways to read replies."""

import os


def texts(reply, field="results"):
    return [row.get("content") or row["last_known"] for row in reply.get(field, [])]


def save(memory, content, **options):
    return memory.learn(content, **options)["entry_id"]


def whole(memory, entry_id):
    return memory.inspect("entries", entries=[entry_id])["entries"][0]


def files_holding(folder, word):
    """On PostgreSQL, the tables that hold it count as files."""
    files = (path for path in folder.rglob("*") if path.is_file())
    holding = [path.name for path in files if word.encode() in path.read_bytes().lower()]
    url = os.environ.get("CARRYOVER_DATABASE_URL")
    return holding + (_tables_holding(url, word) if url else [])


def _tables_holding(url, word):
    import psycopg

    with psycopg.connect(url) as database:
        tables = database.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
        holds = "SELECT 1 FROM {} t WHERE strpos(lower(t::text), %s) > 0"
        return [t for (t,) in tables if database.execute(holds.format(t), [word]).fetchone()]

"""Short ways to read replies."""


def texts(reply, field="results"):
    return [row.get("content") or row["last_known"] for row in reply.get(field, [])]


def save(memory, content, **options):
    return memory.learn(content, **options)["entry_id"]


def whole(memory, entry_id):
    return memory.inspect("entries", entries=[entry_id])["entries"][0]


def files_holding(folder, word):
    files = (path for path in folder.rglob("*") if path.is_file())
    return [path.name for path in files if word.encode() in path.read_bytes().lower()]

"""Short ways to write a batch and to read replies."""

DEPLOY = "Staging deploys from the release branch every night."
CACHE = "The price cache lives in Redis and expires after ten minutes."
INVOICE = "Invoices are numbered per year, with no gaps."


def scene(*facts, name="Operations", summary="How the shop is run", heat=3):
    return {"name": name, "summary": summary, "heat": heat, "body": key_facts(*facts)}


def key_facts(*facts):
    return "\n".join(["## Key Facts", *(f"- {fact}" for fact in facts)])


def learn(memory, content, **options):
    return memory.learn(content, **options)["entry_id"]


def entry(memory, entry_id):
    return memory.inspect("entries", entries=[entry_id])["entries"][0]


def atoms(begun, scope="project"):
    return [atom["content"] for atom in begun["atoms"][scope]]


def bodies(begun):
    return {row["name"]: row.get("body") for row in begun["scenes"]}


def recalled(memory, query):
    reply = memory.recall(query, limit=20)
    rows = [*reply["results"], *reply.get("possibly_stale", [])]
    return [row.get("content") or row["last_known"] for row in rows]


def say(memory, prompt, *answers, session="talk", **fields):
    """Stores a prompt, unless it is None, and the agent's answers. Gives their ids."""
    said = [("user", prompt)] * bool(prompt) + [("assistant", answer) for answer in answers]
    return [learn(memory, text, kind="turn", by=by, session=session, **fields) for by, text in said]


def messages(begun):
    return [message for each in begun.get("conversations", ()) for message in each["messages"]]


def handed(begun):
    return [(message["role"], message["content"]) for message in messages(begun)]


def memory_from(begun, quote, **fields):
    source = next(message for message in messages(begun) if quote in message["content"])
    return {"from": [source["entry_id"]], "quote": quote, **fields}

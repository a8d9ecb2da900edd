def contents(reply):
    rows = sorted(reply["results"] + reply.get("possibly_stale", []), key=lambda row: row["rank"])
    return [row.get("content") or row["last_known"] for row in rows]


def best(reply):
    return next(iter(contents(reply)), None)

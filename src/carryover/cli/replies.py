"""The verbs' replies, as a person would want them said."""

from collections.abc import Callable, Iterator

from carryover.cli.rendering import fields, records, rows
from carryover.cli.terminal import advise, say
from carryover.model.replies import Reply
from carryover.text.quoting import counted

_LEARNED = {"created": "Saved", "duplicate": "Already known as", "updated": "Updated"}
# The columns of each list that `inspect` gives.
_COLUMNS = {
    "entries": ("entry_id", "added", "kind", "topic", "content", "warning"),
    "topics": ("topic_id", "name", "scope", "size", "heat", "touched", "summary"),
    "sessions": ("session_id", "started", "client", "branch", "summary"),
    "versions": ("entry_id", "recorded", "action", "actor", "content", "note"),
    "links": ("source", "target", "type", "strength", "note"),
}
_PAGING = ("total", "has_more", "next_offset")


def say_reply(verb: str, reply: Reply) -> None:
    _SAYERS.get(verb, fields)(reply)


def _recall(reply: Reply) -> None:
    found = sorted([*reply["results"], *reply.get("possibly_stale", [])], key=lambda r: r["rank"])
    if reply.get("no_answer"):
        say(
            "No match is sure. The nearest:" if found or "said" in reply else "Nothing found.",
            "warning",
        )
    for row in found:
        _found(row, f"{row['rank']}.")
    others = {"historical_matches": "In the past", "sessions_matched": "Sessions", "said": "Said"}
    for name, heading in others.items():
        if name in reply:
            say(f"{heading}:", "strong")
        for row in reply.get(name, []):
            _found(row, "-")
    if skipped := reply.get("undated_skipped"):
        say(f"Left out for having no date: {skipped}.", "warning")
    if "elsewhere" in reply:
        say("Other projects have strong matches. --scope all shows them.", "warning")
    if reply.get("mode") == "keyword":
        advise("Searched by keyword alone. `carryover doctor` says why.")
    if reply.get("has_more") and not reply.get("no_answer"):
        advise("For more, raise --limit.")


def _found(row: Reply, label: str) -> None:
    about = ("entry_id", "kind", "topic", "project", "added", "origin")
    facts = [row[name] for name in about if name in row]
    facts += [f"{name} {row[name]}" for name in ("by", "due") if name in row]
    text = row.get("content") or row["last_known"]
    say(f"{text}…" if "content_chars" in row else text, indent=4, label=label)
    say(" · ".join([*facts, f"{row['match']} match"]), "faint", 4)
    for warning in _warnings(row):
        say(warning, "warning", 4)
    for other in row.get("also_matched", []):
        say(f"{other['preview']} [{other['entry_id']}]", "faint", 6, "    +")


def _warnings(row: Reply) -> Iterator[str]:
    if "next_step" in row:
        yield f"Possibly stale. {row['next_step']}"
    if "conflicts_with" in row:
        yield f"Conflicts with {', '.join(row['conflicts_with'])}. {row.get('caution', '')}".strip()
    elif other := row.get("narrower") or row.get("newer"):
        yield f"{row['caution']} [{other}]"
    if said := row.get("said_since"):
        yield f"On {said['added']} you said: {said['content']}"
    for words, day in row.get("days", {}).items():
        yield f'"{words}" meant {day}.'
    if "unmerged" in row:
        yield f"Learned on the branch {row['branch']}, which isn't merged here."


def _learn(reply: Reply) -> None:
    where = f" in {reply['topic']}" if "topic" in reply else ""
    say(f"{_LEARNED.get(reply['action'], reply['action'])} {reply['entry_id']}{where}.")
    if "superseded" in reply:
        say(f"It supersedes {', '.join(reply['superseded'])}.")
    _guard(reply)
    _redacted(reply)
    for source in reply.get("sources_unchecked", []):
        say(f"Can't read {source}, so a change to it will go unnoticed.", "warning")
    others = {other["entry_id"]: other for other in reply.get("similar", [])}
    older = reply.get("may_replace")
    if older:
        others.setdefault(older["entry_id"], older)
    for other in others.values():
        # A long checkpoint gives the ids alone.
        named = (
            f"{other['entry_id']}: {other['content']}" if "content" in other else other["entry_id"]
        )
        if other.get("conflict") or (older and older["entry_id"] == other["entry_id"]):
            doubt = "conflict with" if other.get("conflict") else "replace"
            say(f"It may {doubt} {named}", "warning")
            replace = f"carryover revise supersede {other['entry_id']} --to {reply['entry_id']}"
            advise(f"Both are kept. To retire the older: {replace}")
            advise(f"If both hold: carryover revise verify {other['entry_id']} {reply['entry_id']}")
        else:
            say(f"Similar to {named}", "faint")


def _checkpoint(reply: Reply) -> None:
    say(f"Saved session {reply['session_id']}, with its summary as {reply['episode_id']}.")
    for result in reply.get("results", []):
        _learn(result)
    said = ("session_id", "episode_id", "saved", "duplicates", "results", "consolidation_due")
    fields({name: value for name, value in reply.items() if name not in said})
    if "consolidation_due" in reply:
        advise("Distilling is due. Ask your agent to consolidate Carryover's memory.")


def _revise(reply: Reply) -> None:
    if "entry_id" in reply:
        say(f"{reply['entry_id']} takes the place of:")
    if reply.get("changed"):
        rows(reply["changed"], ("entry_id", "status", "pinned", "scope", "topic", "content"))
    for row in reply.get("changed", []):
        _guard(row)
    if "unchanged" in reply:
        say(f"Nothing changed in {', '.join(reply['unchanged'])}.")
    if branch := reply.get("branch"):
        say(f"This holds on the branch {branch}, and on the others once that is merged.", "warning")
    _redacted(reply)
    said = ("action", "entry_id", "changed", "unchanged", "branch", "redacted")
    fields({name: value for name, value in reply.items() if name not in said})


def _forget(reply: Reply) -> None:
    if reply.get("dry_run"):
        _would_forget(reply)
        return
    cut = reply.get("cut_from")
    also = f", and cut the words out of {counted(cut, 'other', 'others')}" if cut else ""
    say(f"Erased {_entries(reply['removed'])}{also}. Copies that may remain:")
    for copy in reply["copies"]:
        say(copy, indent=4, label="  -")
    _still_in(reply)


def _would_forget(reply: Reply) -> None:
    cut = reply.get("would_cut_from")
    also = f", and cut the words out of {counted(cut, 'other', 'others')}" if cut else ""
    say(f"This would erase {_entries(reply['would_remove'])} for good{also}.", "warning")
    for text in reply.get("sample", []):
        say(text, indent=4, label="  -")
    if "warning" in reply:
        say(reply["warning"], "warning")
    _still_in(reply)
    say(f"Nothing was erased yet. To go ahead, add --confirm {reply['confirm']}")


def _still_in(reply: Reply) -> None:
    if ids := reply.get("still_in"):
        total = reply.get("still_in_total", len(ids))
        say(f"{_entries(total)} may say it too, and will stay: {' '.join(ids)}", "warning")
        advise("`carryover inspect entries ID` shows one, and `carryover forget ID` erases it.")


def _inspect(reply: Reply) -> None:
    lists = {name: reply[name] for name in _COLUMNS if isinstance(reply.get(name), list)}
    fields({name: value for name, value in reply.items() if name not in (*lists, *_PAGING)})
    for number, (name, listed) in enumerate(lists.items()):
        if number or "topic_id" in reply:
            say()
        if not listed:
            say(f"No {name}.")
        elif name == "entries" and "importance" in listed[0]:
            # Those that were asked for by id come whole.
            records(listed)
        else:
            rows(listed, _COLUMNS[name])
    if "next_offset" in reply:
        advise(f"{reply['total']:,} in all. For the next, add --offset {reply['next_offset']}")


def _guard(row: Reply) -> None:
    if guard := row.get("guard"):
        forbidden = [f"`{command}`" for command in guard.get("commands", [])]
        forbidden += [f"edits to {path}" for path in guard.get("paths", [])]
        say(f"Its guard forbids {', '.join(forbidden)}.")


def _redacted(reply: Reply) -> None:
    if "redacted" in reply:
        say(f"Credentials were taken out: {', '.join(reply['redacted'])}.", "warning")


def _entries(number: int) -> str:
    return counted(number, "entry", "entries")


_SAYERS: dict[str, Callable[[Reply], None]] = {
    "recall": _recall,
    "learn": _learn,
    "checkpoint": _checkpoint,
    "revise": _revise,
    "forget": _forget,
    "inspect": _inspect,
}

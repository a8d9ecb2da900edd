"""The replies about spaces, as a person would want them said."""

from carryover.cli.rendering import fields, rows
from carryover.cli.terminal import advise, say
from carryover.model.replies import Reply
from carryover.text.quoting import counted

_TO_LOOK_AT = ("conflicts", "redacted", "blocked", "damaged")


def say_entered(reply: Reply) -> None:
    sort = "an encrypted" if reply.get("encrypted") else "a"
    whose = "personal" if reply.get("personal") else "team"
    say(
        f"{reply['space']} is {sort} {whose} space on the branch {reply['branch']}. "
        f"You write in it as {reply['author']}."
    )
    say_synced(reply)
    advise(reply["hint"])


def say_synced(reply: Reply) -> None:
    moved = f"Sent {counted(reply['pushed'], 'change')}, and received {reply['pulled']}"
    if authors := reply.get("authors"):
        moved += f" from {', '.join(authors)}"
    if taken := [f"{reply[n]} {n}" for n in ("new", "retired", "forgotten") if n in reply]:
        moved += f" (entries: {', '.join(taken)})"
    if reply["state"] == "ok":
        say(f"{reply['space']} is in step. {moved}.")
    else:
        say(f"{reply['space']} is not in step ({reply['state']}). {moved}.", "warning")
        say(reply["detail"], "warning", 2)
    fields({name: reply[name] for name in _TO_LOOK_AT if name in reply})


def say_plan(plan: Reply) -> None:
    say(f"This would share {_what(plan, plan['would_share'])}.")
    if "entries" in plan:
        rows(plan["entries"])
    if more := plan.get("not_listed"):
        say(f"And {more:,} more.")
    _staying(plan)
    say(plan["warning"], "warning")


def say_shared(reply: Reply) -> None:
    say(f"Shared {_what(reply, reply['shared'])}.")
    _staying(reply)
    say_synced(reply)
    say(reply["warning"], "warning")


def say_unshared(reply: Reply) -> None:
    say(f"The topic {reply['topic']} no longer syncs with {reply['space']}.")
    say(reply["warning"], "warning")


def say_left(reply: Reply) -> None:
    say(f"You have left {reply['space']}. {reply['hint']}")
    if unsent := reply.get("unsent"):
        say(f"Changes to {counted(unsent, 'entry', 'entries')} had not been sent.", "warning")


def _what(reply: Reply, number: int) -> str:
    entries = counted(number, "entry", "entries")
    return f"{entries} of the topic {reply['topic']} in the space {reply['space']}"


def _staying(reply: Reply) -> None:
    if staying := reply.get("staying_home"):
        reasons = (f"{reason} ({number})" for reason, number in staying.items())
        say(f"These stay with you: {', '.join(reasons)}.")

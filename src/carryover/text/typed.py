"""What a person typed, of a message that reached the agent in the user's name.

The prompt hook imports this, so a pattern is compiled only when a message may match it.
"""

import re

from carryover.text.private import without_private

# Elements that Carryover, a client or the app around it adds to a message.
_ADDED = (
    r"(?i)<(/?)\s?(carryover[\w-]{0,40}|system[-_](?:reminder|instructions?)|command-[a-z]{1,12}"
    r"|local-command-[a-z]{1,12}|bash-(?:input|stdout|stderr)|ide_[a-z_]{1,20}"
    r"|user-prompt-submit-hook|hook_(?:context|prompt)|environment_context|user_instructions"
    r"|user_shell_command|turn_aborted|teammate-message"
    r"|[\w-]{1,40}[-_](?:notification|event|activity))(?:\s[^<>]{0,200})?>"
)
# People wrap what they paste in <log> or <code>. Programs give their elements longer names.
_PROGRAMS_ELEMENT = r"(?s)<(?!pasted)([a-z]+[-_][\w-]+)(?:\s[^<>]{0,200})?>.*?</\1>\s*"
_NOTICES = (
    "[Request interrupted", "Tool loaded.", "This session is being continued from",
    "Caveat: The messages", "Implement the following plan:", "Full transcript available at",
    "Read the output file to retrieve the result", "Continue from where you left off.",
    "Stop hook feedback:", "Base directory for this skill:", "The user wants to clarify these",
    "# AGENTS.md instructions for", "PLEASE IMPLEMENT THIS PLAN", "Unknown skill:",
    "Unknown slash command:", "Your tool call was malformed", "<task-notification>",
    "Another Claude session sent a message", "[SYSTEM NOTIFICATION",
    "A previous agent produced the plan below", "User has approved your plan",
)  # fmt: skip

_MEMORY_WORDS = (
    "forget", "store", "save", "remember", "record", "keep", "log", "memor", "captur", "persist",
    "retain", "olvid", "guard", "vergiss", "speicher", "oubli", "enregistr", "esque", "salve",
    "write", "note", "kept", "记", "記", "保存",
)  # fmt: skip
_OPENERS = (
    r" {0,4}(?:(?:please|pls|and|but|also|oh|ok|okay|now|just|so|actually"
    r"|(?:can|could|would|will) you|i(?: want| need|'d like| would like) you to|you can),? ){0,4}"
)
_ASKING = rf"(?:^|[.!?:;,(\n—]|\s-){_OPENERS}"
_THIS = (
    r"(?:any of )?(?:this|that|it|these|the following|what follows|what i\b[^.:,\n]{0,40})"
    r"(?: (?:message|prompt|one|part|bit|info|information|conversation|chat|note|details?))?"
)
_MEMORY = r"(?:(?:your |the |long-term )*(?:memory|memories|carryover)|your notes)"
_KEEP = r"(?:store|save|remember|record|keep|log|memori[sz]e|capture|persist|retain)"
_END = r"\s*(?:$|[.!?:;,)\n—-])"
# "Don't put this in memory, stream it" is about a program, so a comma doesn't end these.
_FULL_END = r"\s*(?:$|[.!?:;)\n—-])"
_KEPT = r"(?:stored|saved|remembered|recorded|kept|memori[sz]ed|retained|written down)"
_ANYWHERE = rf"(?: anywhere| at all| please| (?:in|to) {_MEMORY})*"
# "It must not be saved" is more often about a program's data than about the message.
_THIS_MESSAGE = rf"(?!it\b|these\b){_THIS}"
# "Forget about the tests" only steers the work when it is for a while, or comes with a task.
_FORGET_ABOUT = (
    r"forget about (?!(?:it|that|this|them|those|these)\b)(?![^.!?\n]{0,80}(?:[,;]|\s[-—]"
    r"|\b(?:for (?:now|today|the (?:moment|time)|a (?:\w+ )?(?:bit|while|moment|sec\w*|minute)"
    r"|this)|right now|at the moment|this time|until|here|and|then|just|instead)\b))"
)
_A_TIME = (
    r"\b(?:(?:in|on|from|of|last) (?:\d\w{0,3} )?(?:january|february|march|april|may|june|july"
    r"|august|september|october|november|december|20\d\d)|last (?:week|month|year))\b"
)
_NOT_TO_BE_KEPT = (
    rf"^{_OPENERS}{_FORGET_ABOUT}[^.!?\n]{{1,80}}\W*$|{_ASKING}(?:"
    rf"{_FORGET_ABOUT}[^.!?\n]{{1,80}}{_A_TIME}"
    rf"|{_THIS_MESSAGE}(?:(?: is|'s) (?:not|never) to| isn't to| (?:should|must)(?: not|n't))"
    rf" be (?:{_KEPT}(?: or |, )?)+{_ANYWHERE}{_END}"
    rf"|{_THIS_MESSAGE}(?: is not|'s not| isn't) for (?:the record|{_MEMORY}){_END}"
    rf"|not to be {_KEPT}{_ANYWHERE}{_FULL_END}"
    rf"|i (?:do not|don'?t) want (?:{_THIS_MESSAGE} (?:to be )?{_KEPT}|you to {_KEEP} {_THIS})"
    rf"{_ANYWHERE}{_END}"
    r"|forget (?:about )?(?:that \w+ \w|what i\b|what we\b|everything\b|all (?:about|that|i)\b"
    r"|i (?:said|told|mentioned|ever)|my \w|the (?:fact|rule|memory|preference|note)\b)"
    r"|forget [^.\n]{1,60} i (?:just )?(?:said|told|gave|mentioned|shared|pasted)\b"
    r"|(?:please|pls|(?:can|could) you) forget (?!(?:about )?(?:it|that|this)\b)"
    r"(?![^.\n]{0,80}(?:,| for now| and ))"
    r"|(?:do not|don'?t|never|not|i(?:'d| would) (?:rather|prefer) you (?:didn't|don't|not))"
    rf" (?:ever )?(?:(?:share or )?(?:{_KEEP}(?: or |, )?)+(?: a (?:record|note|copy) of)?"
    rf" {_THIS}{_ANYWHERE}{_END}"
    rf"|(?:write|note) {_THIS} down(?: anywhere)?{_END}"
    rf"|(?:put|add|write) {_THIS} (?:in|to|into) {_MEMORY}{_FULL_END})"
    rf"|(?:erase|delete|remove|wipe|keep|leave) {_THIS} (?:from|out of) {_MEMORY}{_FULL_END}"
    r"|(?:do not|don'?t) (?:remember|memori[sz]e) (?:that|my|the|any)\b"
    rf"|(?:erase|delete|remove|wipe|keep|leave) [^.\n]{{1,80}} (?:from|out of) (?:your memory"
    r"|carryover|the record)"
    r"|(?:(?:this is|keep this|strictly) )?off the record"
    r"|olvida (?:que|lo que)|no guardes esto|vergiss,? (?:dass|was)|speichere das nicht"
    r"|oublie (?:que|ce que)|n'enregistre pas (?:ça|ceci)|esque[çc][ae] (?:que|o que)"
    r"|não (?:guarde|salve) isso)"
    r"|(?:不要|别|別)(?:记住|記住|记录|記錄|保存)[这這]"
)
# The request is at one end of a message. The middle of a long one is pasted.
_END_CHARS = 400


def typed_part(message: str) -> str:
    """Without private spans and what was added. Empty if a program wrote it all."""
    return without_private(as_typed(message)).strip()


def as_typed(message: str) -> str:
    """Like `typed_part`, with its private spans still in it."""
    if message.lstrip().startswith(_NOTICES):
        return ""
    text = without_added(message).strip()
    while text.startswith("<") and (element := re.match(_PROGRAMS_ELEMENT, text)):
        text = text[element.end() :]
    return "" if text.startswith(_NOTICES) else text


def is_headless(entrypoint: object) -> bool:
    """Whether Claude Code was started by `claude -p` or through its SDK, so that nobody types."""
    return str(entrypoint).startswith(("sdk-", "mcp", "claude-code-github-action"))


def without_added(text: str) -> str:
    """An element that is never closed runs to the end, unless it is only named, in a sentence."""
    if "<" not in text:
        return text
    tags = list(re.finditer(_ADDED, text))
    last_closed = {tag[2].lower(): tag.start() for tag in tags if tag[1]}
    kept, start, depth, name = [], 0, 0, ""
    for tag in tags:
        closes, this = bool(tag[1]), tag[2].lower()
        if depth == 0:
            opens_line = (
                not text[max(0, tag.start() - 80) : tag.start()].rpartition("\n")[2].strip()
            )
            if last_closed.get(this, 0) <= tag.start() and not opens_line:
                continue
            kept.append(text[start : tag.start()])
            depth, name = int(not closes), this
        elif this == name:
            depth += -1 if closes else 1
        start = tag.end()
    return "".join([*kept, "" if depth else text[start:]])


def asks_to_forget(typed: str) -> bool:
    """Whether the user asks that something be forgotten, or that this message not be kept."""
    text = typed.lower().replace("’", "'")
    if len(text) > 2 * _END_CHARS:
        text = f"{text[:_END_CHARS]} … {text[-_END_CHARS:]}"
    return any(word in text for word in _MEMORY_WORDS) and bool(re.search(_NOT_TO_BE_KEPT, text))

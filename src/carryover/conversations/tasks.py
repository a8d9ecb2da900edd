"""Whether a prompt sets a new task, or is a step of the one in hand.

It goes by English wording. Ranking prompts by fitted weights (length, recency, a commit just
before) does about as well on unseen repositories, but prefers a long finished task to a short new
one.
"""

import re
from typing import Literal

from carryover.search.stop_words import is_empty_talk

# A detail is a new task only once the last is wrapped up. A remark is one if it leads to edits too.
Purpose = Literal["small talk", "wrap-up", "step", "detail", "remark", "task"]

_SMALL_TALK = frozenset(
    """
    ok okay k kk yes yeah yep yup y no nope n sure thanks thank thx ty you great good nice cool fine
    perfect awesome lgtm looks sounds got it that this works worked right alright please pls hi hey
    hello bye done a lot so much very all the is s for now do and let lets us me with to makes sense
    again try heartbeat ping test there we i left off where from were was up pick on go ahead keep
    going carry continue proceed resume next working work task morning evening afternoon night how
    are today what m cheers see later tomorrow day have sim si sí oui ja gracias merci danke
    obrigado 好 好的 是 继续 繼續 谢谢 謝謝 你好
    """.split()  # noqa: SIM905
)
# What is asked at the end of any task.
_CHORES = frozenset(
    """
    commit commits committed push pushed merge merged pr prs pull request branch main master change
    changes open create make close closed issue issues squash rebase stage new one everything git
    origin remote run rerun tests ci check checks review reviews comments address fix update docs
    wait watch green ready finding findings first step message ship send apply implement approved
    """.split()  # noqa: SIM905
)
_CARRY_ON = r"(?i)\b(?:continue|resume|proceed|carry on|go on|keep going|pick up)\b|继续|繼續"
_REPLY = (
    r"(?:yes|yeah|yep|yup|no|nope|sure|correct|exactly|agreed|also|but|or|still|same|again|instead"
    r"|side question"
    r"|try again|here(?: is|'s)|it(?:'s)?|that(?:'s)?|option|both|i just (?:ran|tried) it)\b"
)
_ANSWERS = r"[1a][.):] "
_LEAD_IN = r"(?:(?:ok|okay|yes|yeah|and|so|now|great|perfect|please|lets|let's|can you)\W+)*"
# "Did the tests pass?" only checks on the work.
_CHECKS_ON = rf"^{_LEAD_IN}(?:do|does|did|is|are|was|were|have|has) (?!there)[^?]*\?"
_WRAPS_UP = rf"{_LEAD_IN}(?:commit|push|merge|squash|(?:create|open|make) (?:a|the) (?:pr|pull))\b"
_GOES_ON = r"^(?:\w+ ){0,3}(?:these|those|maybe|perhaps|also)\b"
_POINTS_BACK = r"^(?:\w+ ){1,3}(?:it|them)\b|\b(?:it|that|this|both|them|those|these)\W*$"
_LANDS = r"\b(?:commit|push|merged?|pr)\b"
_MOVES_ON = r"\b(?:now|next|then),? (?:let|can|please|i (?:want|need)|add|fix|we)|\bmove on\b"
_ASKS = (
    r"(?:^|[.!?:,\n] {0,4}| and )"
    r"(?:(?:ok|okay|now|next|then|please|just|so|great|lets|let's|let us),? ){0,4}"
    r"(?:add|fix|implement|create|build|write|make|update|refactor|remove|rename|move|migrate|port"
    r"|address|investigate|debug|find|set ?up|configure|install|deploy|release|design|plan|switch"
    r"|replace|convert|change|improve|clean|delete|upgrade|bump|generate|start|work on|look (?:at"
    r"|into)|analy[sz]e|audit|research|validate|split|extract|support|finish|tackle|resolve"
    r"|post|document|test|rewrite|optimi[sz]e|prepare|draft|publish|integrate|enable|kick off)\b"
    r"|\b(?:can|could|would) (?:you|we)\b|\b(?:i|we)(?: want| need|'d like| would like)\b"
    r"|\blet'?s\b|^/ |帮我|幫我"
)
_FEW_WORDS = 2
# With this many words that tell something, a message may be a task however it is put. With this
# many, it is one.
_SOME_WORDS, _MANY_WORDS = 7, 20


def purpose_of(prompt: str) -> Purpose:
    text = prompt.lower().replace("’", "'").strip()
    if _SMALL_TALK.issuperset(_words(text)) or len(text) <= 1:
        return "small talk"
    # A command's name says how the work is to be done, and not what it is.
    rest = re.sub(_CHECKS_ON, "", re.sub(r"^/\S+", "/", text)).strip()
    telling, asks = _telling_words(rest), bool(re.search(_ASKS, rest))
    if not re.search(_MOVES_ON, text):
        if re.match(_WRAPS_UP, text) or (telling <= _FEW_WORDS and re.search(_LANDS, text)):
            return "wrap-up"
        if re.match(_ANSWERS, text):
            return "step"
        if re.match(_REPLY, text):
            says_more = "\n" not in text and telling >= (_SOME_WORDS if asks else _MANY_WORDS)
            return "remark" if says_more else "step"
    return _purpose_by_itself(rest, telling, asks)


def _purpose_by_itself(text: str, telling: int, asks: bool) -> Purpose:
    # "Fix issue 12" names a task, and "fix the issues" doesn't.
    names_something = telling > 1 or (telling and re.search(r"\d", text))
    if not names_something or (telling < _SOME_WORDS and re.search(_POINTS_BACK, text)):
        return "step"
    if asks or (telling >= _MANY_WORDS and not re.search(rf"[?？]$|{_GOES_ON}", text)):
        return "task"
    stands_alone = telling >= _SOME_WORDS or re.search("[?？]", text)
    return "remark" if stands_alone and not re.search(_GOES_ON, text) else "detail"


def is_terse(prompt: str) -> bool:
    """Whether it needs what was said before it to be understood."""
    text = prompt.lower()
    return _telling_words(text) <= _FEW_WORDS or bool(re.match(_REPLY, text))


def carries_on(prompt: str) -> bool:
    """Whether it asks to go on with the work of an earlier session."""
    return bool(re.search(_CARRY_ON, prompt))


def _telling_words(text: str) -> int:
    return sum(not is_empty_talk(word) for word in {*_words(text)} - _SMALL_TALK - _CHORES)


def _words(text: str) -> list[str]:
    """Two characters of a script without spaces say about as much as a word."""
    return re.findall(r"[\u3040-\u9fff]{1,2}|[^\W_\u3040-\u9fff]+", text)

"""Whether a statement sounds like news of a change. It is a reason to ask, and never to rule."""

import re

_FROM_NOW = (
    r"now(?:adays)?|these days|any ?more|no longer|no more|no need|after all|actually|going forward"
    r"|from (?:now|here|today)|as of|starting|since (?:the|we|last)|yesterday|today|the new"
    r"|d rather|(?:this|last) (?:week|weekend|month|quarter|sprint|year)|back (?:on|to)|over to"
    r"|let'?s|(?:is|are|it's) (?:gone|fine|safe|ok|okay)|instead(?! of)"
    r"|ahora|ya no|jetzt|nicht mehr|maintenant|désormais|agora|теперь|больше не"
)
_CHANGED = (
    r"(?:mov|switch|migrat|replac|chang|upgrad|downgrad|bump|rais|lower|increas|decreas|reduc"
    r"|extend|shorten|tighten|loosen|relax|dropp|remov|delet|retir|deprecat|scrapp|ditch|swapp"
    r"|renam|stopp|start|adopt|revert|lift|abandon|consolidat|doubl|halv|scal|slipp|postpon|agre"
    r"|decid)ed|went|taken over|took over|rewr(?:ote|itten)|became|gave up"
)
_SOMEONE_DID = r"(?:we|i)(?:'ve| have| just)? [a-z]{2,20}ed|(?:was|were|got) [a-z]{2,20}(?:ed|en)"
_UNSPACED = "现在|改用|改为|不再|已经|現在|改為|已經|変更|移行|今後|もう"
_OVERTURNS = (
    r"^(?:no,|stop |don't |do not |never )|(?<!for )(?<!right )\bnow\W*$|\b(?:"
    r"any ?more|no longer|no more|after all|actually|going forward|from now|as of|instead|d rather"
    r"|these days|nowadays|back (?:on|to)|over to|my mind|scratch that|(?:is|are) now|we now use"
    r"|let'?s (?:use|move|stop)|(?:is|are|it's) (?:gone|fine|ok|okay)|took over|gave up"
    r"|(?:switch|migrat|replac|ditch|dropp?|swapp?|revert|abandon)(?:e|ed|ing)?"
    r"|(?:mov|chang|upgrad|downgrad|bump|rais|lower|increas|reduc|retir|scrapp|renam|stopp)ed"
    r"|ya no|nicht mehr|désormais|больше не)\b|改用|改为|改為|不再|変更|移行|今後"
)
_READ_CHARS = 300


def overturns(sentence: str) -> bool:
    """Whether it plainly goes back on something. In talk, most of "now" and "let's" does not."""
    return bool(re.search(_OVERTURNS, sentence.lower().replace("’", "'")))


def tells_of_change(text: str) -> bool:
    """By its first sentence. The later ones give reasons, and those are often about the past."""
    opening = re.split(r"[.!?]\s", text[:_READ_CHARS], maxsplit=1)[0].lower().replace("’", "'")
    return bool(re.search(rf"\b(?:{_FROM_NOW}|{_CHANGED}|{_SOMEONE_DID})\b|{_UNSPACED}", opening))

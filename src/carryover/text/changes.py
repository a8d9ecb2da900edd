"""Whether a statement sounds like news of a change. It is a reason to ask, and never to rule."""

import re

_FROM_NOW = (
    r"now(?:adays)?|these days|any ?more|no longer|no more|no need|after all|actually|going forward"
    r"|from (?:now|here|today)|as of|starting|since (?:the|we|last)|yesterday|today|the new"
    r"|d rather|(?:this|last) (?:week|weekend|month|quarter|sprint|year)|let'?s"
    r"|(?<!carry )(?<!carries )over to"
    r"|(?:is|are|re|s|m|go|goes|going|gone|went|\w+ing) back (?:on|to)"
    r"|(?:is|are|it's) (?:gone|fine|safe|ok|okay)|instead(?! of| to)"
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
# What has the words of a change and tells of none.
_NO_NEWS = (
    # Code, as in `clock.now()`.
    r"`[^`]*`|\w[._]\w+"
    # A reason or a condition: "because it was removed", "until the new ones are ready".
    r"|\b(?:because|before|until|unless|when(?:ever)?|if|so that)\b[^,;:]*"
    r"|, (?:since(?! we)|as(?! of))\b[^,;:]*"
    # What may or may not be done, and what things are like: "never removed", "a deleted account".
    r"|\b(?:never|not|(?:can|cannot|may|must|should) be|an?|each|every|any|\d+) [a-z]+ed\b"
)
# A later step of a routine: "Labels are kept in S3 and deleted after a year".
_ROUTINE = (
    r"(\b(?:is|are) (?:[a-z]+ed|kept|built|sent|held|written)\b[^;:]*?)"
    r" and (?!switched|replaced|migrated)[a-z]+ed\b"
)
# The end of one thing, told on the side or by name: "We use jOOQ; Hibernate was removed".
_ENDS = (
    r"[,;] ([^,;]{1,40}?) (?:is|are|was|were) [a-z]+ed\b"
    r"|\b(?:replaced|swapped) ([^,; ]{1,40}) (?:with|for)\b"
    r"|\b(?:rejected|decided against|ruled out) (?:an? |the )?([^,; ]{1,40})"
)
_READ_CHARS = 300


def overturns(sentence: str) -> bool:
    """Whether it plainly goes back on something. In talk, most of "now" and "let's" does not."""
    return bool(re.search(_OVERTURNS, sentence.lower().replace("’", "'")))


def tells_of_change(text: str, older: str | None = None) -> bool:
    """By its first sentence. The later ones give reasons, and those are often about the past.

    The end of one thing is news only to an `older` statement that names it.
    """
    opening = re.split(r"[.!?]\s", text[:_READ_CHARS], maxsplit=1)[0].lower().replace("’", "'")
    if older is not None:
        opening = re.sub(_ENDS, lambda end: end[0] if _names(older, end) else ",", opening)
    told = re.sub(_NO_NEWS, "_", re.sub(_ROUTINE, r"\1", opening))
    return bool(re.search(rf"\b(?:{_FROM_NOW}|{_CHANGED}|{_SOMEONE_DID})\b|{_UNSPACED}", told))


def _names(text: str, end: re.Match[str]) -> bool:
    thing = end[end.lastindex or 0]
    return thing.rpartition(" ")[2].strip("`'\".").removesuffix("s") in text.lower()

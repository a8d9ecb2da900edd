"""The words by which a decision record names its status and its outcome.

No meaning hangs on these lists. A status or a heading that they lack still travels with each piece
of its document, as text. They only let a record be retired, and its outcome be put first.
"""

import re

from carryover.model.records import Status

_STATUS_LABELS = (
    "status|statut|estado|estatus|stato|état|stan|stav|tila|durum|állapot|статус|состояние|"
    "trạng thái|状态|狀態|状態|ステータス|상태"
)
_OUTCOME_LABELS = (
    "(?:the |final )?decision(?: outcome| made)?|outcome|chosen (?:option|solution)|entscheidung|"
    "décision|decisión|decisão|decisione|beslissing|besluit|beslut(?:ning)?|decyzja|rozhodnutí|"
    "päätös|karar|решение|рішення|quyết định|决定|决策|決策|決定(?:事項|内容)?|결정(?: ?사항)?"
)
_RETIRED: dict[Status, str] = {
    "retracted": (
        r"rejected|declined|withdrawn|abandoned|cancell?ed|abgelehnt|verworfen|rejetée?|refusée?|"
        r"rechazad[oa]|rejeitad[oa]|rifiutat[oa]|afgewezen|odrzucon[aey]|отклон[её]н[ао]?|"
        r"已?拒绝|已?否决|却下|棄却|거부|기각"
    ),
    "superseded": (
        r"super[sc]eded|deprecated|obsoleted?|replaced|archived|outdated|ersetzt|abgelöst|veraltet|"
        r"remplacée?|obsolète|dépréciée?|reemplazad[oa]|sustituid[oa]|substituíd[oa]|obsolet[oa]|"
        r"sostituit[oa]|vervangen|zastąpion[aey]|замен[её]н[ао]?|устарел[ао]?|"
        r"已?废弃|已?弃用|已?被?取代|廃止|非推奨|置換|폐기|대체"
    ),
}
_DECORATION = r"[\W\d_]*"
# Where such a word is the record's own status: at a start, or as the last step of its history.
_AS_STATUS = (
    r"(?:^|[.→]|^accepted |^ *this(?: \w+){1,3} (?:is|was|been)(?: now)? )[^\w|/]*WORD"
    r"|[,;(—–][^\w|/]*WORD by|\d{4}-\d\d-\d\d\W*WORD(?: by|\W*$)"
)
# Neither "superseded in part", nor one of a template's choices.
_IN_FULL = r"(?![a-z]| (?:in )?par[tc]| teilweise|\W*[|/,] *\w+ *(?:[|/,]|$))"
_REPLACED = re.compile(
    r"(?i)\W*(?:this(?: \w+){1,3} (?:is|was|been) )?(super[sc]eded by\b.*(?:\d|\]\().*)"
)


def is_status_label(heading: str) -> bool:
    return _is_one_of(_STATUS_LABELS, heading)


def is_outcome_label(heading: str, *, in_a_record: bool = False) -> bool:
    """Only in a document that has a status may more follow: "Decision and rationale"."""
    start = re.split("[:：&]| and ", heading)[0] if in_a_record else heading
    return _is_one_of(_OUTCOME_LABELS, start)


def status_line(line: str) -> str | None:
    """`Status: Accepted`, of a line that says so in any markup."""
    label, *value = re.split("[:：]", line.replace("**", "").replace("__", ""), maxsplit=1)
    if value and value[0].strip() and is_status_label(label) and not re.search(r"`|\]\(", label):
        return f"{label.strip('-*+>_ ')}: {value[0].strip('*_ ')}"
    return None


def successor_line(line: str) -> str | None:
    """`Superseded by 12`, of a line that says so with no label."""
    found = _REPLACED.match(line.replace("**", ""))
    return found and found[1]


def status_in_title(title: str) -> str:
    """`Status: Rejected`, of "Use Redis (Rejected)"."""
    labels = re.findall(r"[\[(](\w+(?: by [^\])]*)?)[\])]", title)
    return next((f"Status: {label}" for label in labels if status_in(label) != "active"), "")


def status_in(said: str) -> Status:
    """Of "Superseded by 12" or "Accepted. Superseded by 12", but not of a template's choices."""
    said = re.sub(r"~~.*?~~|\[ \][^\[]*", "", said.casefold()).replace("[x]", ".")
    for status, words in _RETIRED.items():
        if re.search(_AS_STATUS.replace("WORD", f"(?:{words}){_IN_FULL}"), said):
            return status
    return "active"


def _is_one_of(labels: str, heading: str) -> bool:
    """A translation in brackets may follow it."""
    name = re.split("[(（/]", heading[:80].casefold())[0]
    return bool(re.fullmatch(f"{_DECORATION}(?:{labels}){_DECORATION}", name))

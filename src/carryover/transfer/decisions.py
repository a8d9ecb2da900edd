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


def is_status_label(heading: str) -> bool:
    return _is_one_of(_STATUS_LABELS, heading)


def is_outcome_label(heading: str) -> bool:
    return _is_one_of(_OUTCOME_LABELS, heading)


def status_line(line: str) -> str | None:
    """`Status: Accepted`, of a line that says so in any markup."""
    label, *value = re.split("[:：]", line.replace("**", "").replace("__", ""), maxsplit=1)
    if value and value[0].strip() and is_status_label(label) and "`" not in label:
        return f"{label.strip('-*+>_ ')}: {value[0].strip('*_ ')}"
    return None


def status_in(said: str) -> Status:
    """Of "Superseded by 12" or "Accepted. Superseded by 12", but not of a template's choices."""
    said = re.sub(r"~~.*?~~", "", said.casefold())
    for status, words in _RETIRED.items():
        word = rf"(?:{words})(?![a-z])(?!\W*[|/,] *\w+ *(?:[|/,]|$))"
        if re.search(rf"(?:^|[.→]|^accepted )[^\w|/]*{word}", said):
            return status
    return "active"


def _is_one_of(labels: str, heading: str) -> bool:
    """A translation in brackets may follow it."""
    name = re.split("[(（/]", heading[:80].casefold())[0]
    return bool(re.fullmatch(f"{_DECORATION}(?:{labels}){_DECORATION}", name))

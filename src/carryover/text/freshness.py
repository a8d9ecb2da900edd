"""How long a statement can be trusted without checking it again.

What the author left unsaid is inferred from the text each time it is read, so that better
rules reach old entries. The cues are English and Spanish.
"""

import re
from datetime import UTC, datetime, time, timedelta
from functools import lru_cache
from typing import NamedTuple

from carryover.model.records import CLAIMS, EVENTS, Entry, Kind, ShelfLife
from carryover.model.replies import local_day
from carryover.text.relative_days import RelativeDay, relative_days

WINDOW_DAYS: dict[ShelfLife, int] = {"volatile": 90, "normal": 365, "durable": 730}

_BY_KIND: dict[Kind, ShelfLife] = {
    "decision": "durable", "pattern": "durable", "constraint": "durable", "map": "normal",
    "preference": "permanent", "error": "permanent", "debt": "permanent", "goal": "permanent",
    "episode": "permanent", "turn": "permanent",
}  # fmt: skip
_READ_CHARS = 2000
_CLOCK_SKEW = timedelta(days=1)
# Later than this, adding a shelf life could overflow the calendar.
_LAST_YEAR = 9990

_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?|enero|febrero|marzo|abril|mayo"
    r"|junio|julio|agosto|septiembre|octubre|noviembre|diciembre)"
)
_DATE = (
    rf"(?i)\b(?:\d{{4}}-\d\d-\d\d|\d\d?/\d\d?/\d{{4}}|{_MONTH}\.?,? (?:de )?\d|(?:in|en|q[1-4]) "
    rf"(?:19|20)\d\d\b|\d\d?(?:st|nd|rd|th)? (?:of |de )?{_MONTH}\b)"
)
_COMPLETED = (
    r"(?i)\b(?:(?<!\bis )(?<!\bare )(?<!\bbe )[a-z]{2,20}[a-df-z]ed|was|were|had|did|went|ran|took"
    r"|made|broke|built|sent|found|met|left|lost|won|began|wrote|gave|got|held|paid|bought|sold"
    r"|agreed|fue|hubo|[a-z]{3,20}(?:ó|aron|ieron))\b"
)
_STILL_HOLDS = (
    r"(?i)\b(?:since|until|as of|currently|now|still|will|is|are|scheduled|planned|expected|due"
    r"|desde|hasta|actualmente|ahora|es|está)\b"
)
_ROLE = (
    r"(?i:ceo|cto|cfo|lead|owner|manager|maintainer|on-call|contact|head|director|reviewer"
    r"|responsable|jefe|jefa)"
)


class _Cue(NamedTuple):
    reason: str
    pattern: str
    # Where to look to find out whether it still holds.
    check: str


_VOLATILE = (
    _Cue(
        "version",
        r"(?<![\w./])(?:v\d{1,4}\b|\d{1,4}\.\d{1,4}\.(?:\d{1,4}|x)\b(?!\.\d))"
        r"|(?i:\bversi[oó]n(?: is| es|:)?|pinned (?:to|at)) \d|[=~>]=\d{1,4}\.\d"
        r"|\b[A-Z][A-Za-z.+#]{1,20}+ \d{1,3}\.\d{1,3}\b(?![.%]\d)"
        r"|(?i:\b(?:python|node(?:\.js)?|java|php|ruby|go|react|vue|angular|django|rails|redis"
        r"|postgres(?:ql)?|mysql|ubuntu|debian|ios|android|typescript|kubernetes) \d{1,2}\b)",
        "the version in the lock file, manifest or running system",
    ),
    _Cue(
        "price",
        r"(?i)[$€£¥] ?\d|\d ?(?:[$€£]|(?:usd|eur|gbp|dollars|euros)\b)|\b(?:usd|eur|gbp) ?\d",
        "the current price list or the latest invoice",
    ),
    _Cue(
        "port",
        r"(?i)\b(?:ports?|puerto)(?: is| es|:|=)? ?\d{2,5}\b|[a-z]:\d{4,5}\b"
        r"|\b(?:listens?|listening|binds?|bound|escucha) (?:on|to|en) \d{2,5}\b",
        "the port in the service's configuration",
    ),
    _Cue("url", r"\b[a-z]{2,10}://\S", "that the address is still the one in use"),
    _Cue(
        "host",
        r"\b\d{1,3}(?:\.\d{1,3}){3}\b"
        r"|[a-z0-9]\.(?:com|org|net|io|dev|app|cloud|internal|local|es|eu)\b(?![.(]\w)",
        "the host in the deployment's configuration",
    ),
    _Cue(
        "path",
        r"(?<![\w/])(?:~|\.\.?)?/[\w.-]{1,80}+/|\b[A-Z]:\\|\w/[\w-]{1,80}+\.[a-z]{1,5}\b",
        "that the path still exists and holds this",
    ),
    _Cue(
        "config",
        r"\w=[\w\"']|\b[A-Z]{2,30}+_[A-Z_]{2,60}+ (?:is|=) "
        r"|(?i:(?:timeout|limit|límite|ttl|quota|size|retries|threshold|capped)\b[^.\d]{0,30}+\d)",
        "the value in the current configuration",
    ),
    _Cue(
        "role",
        rf"\b{_ROLE}\b(?:[^.]{{0,40}}?(?: is| es|:))? [A-Z][a-z]"
        rf"|\b[A-Z][a-z]{{1,20}}+ (?:(?:is|es) [^.]{{0,30}}?\b{_ROLE}\b"
        r"|(?:owns|leads|manages|maintains|is on call|is in charge|is responsible)\b)",
        "with the user who holds this role now",
    ),
)


class Shelf(NamedTuple):
    """An entry's shelf life. `reason` names the cue in the text that it was inferred from."""

    life: ShelfLife
    inferred: bool
    reason: str | None = None


def shelf_of(entry: Entry) -> Shelf:
    if entry.shelf_life:
        return Shelf(entry.shelf_life, inferred=False)
    if is_historical(entry):
        return Shelf("permanent", True, "history")
    if entry.kind in _BY_KIND:
        return Shelf(_BY_KIND[entry.kind], True)
    cue = _volatile_cue(entry.content[:_READ_CHARS])
    return Shelf("volatile", True, cue.reason) if cue else Shelf("normal", True)


def is_historical(entry: Entry) -> bool:
    """Whether an entry records how things were, as opposed to claiming how they are."""
    if entry.temporal:
        return entry.temporal == "historical"
    if entry.kind != "fact":
        return entry.kind in EVENTS
    opening = re.split(r"(?<=[.!?])\s(?=[A-Z])|\n", entry.content[:_READ_CHARS], maxsplit=1)[0]
    is_dated = any(map(str.isdigit, opening)) and re.search(_DATE, opening)
    return bool(
        is_dated and re.search(_COMPLETED, opening) and not re.search(_STILL_HOLDS, opening)
    )


def last_checked(entry: Entry, now: datetime) -> datetime | None:
    """When the entry was last known to be true. A check dated in the future proves nothing."""
    verified = entry.verified if entry.verified and entry.verified <= now + _CLOCK_SKEW else None
    return max(filter(None, (verified, entry.at)), default=None)


def age_days(entry: Entry, now: datetime) -> int | None:
    checked = last_checked(entry, now)
    return max((now - checked).days, 0) if checked else None


def is_expired(entry: Entry, now: datetime) -> bool:
    """Whether an entry is past its shelf life. An undated one can't be judged, and is not."""
    age = age_days(entry, now)
    # Most entries are younger than the shortest window, and their text needn't be read.
    if age is None or age <= WINDOW_DAYS["volatile"]:
        return False
    return age > WINDOW_DAYS.get(shelf_of(entry).life, age)


def days_named(entry: Entry) -> list[RelativeDay]:
    """Its relative dates, as of the day that it was last said."""
    said = entry.last_said
    if said is None or entry.kind in (*EVENTS, "map") or said.year > _LAST_YEAR:
        return []
    return relative_days(entry.content, local_day(said))


def end_of(entry: Entry) -> RelativeDay | None:
    """The last day of a statement that gives one, unless it was found to hold beyond that."""
    if entry.kind not in CLAIMS or entry.temporal == "historical" or entry.shelf_life:
        return None
    end = max((one for one in days_named(entry) if one.is_end), key=lambda e: e.day, default=None)
    return None if end and entry.verified and local_day(entry.verified) > end.day else end


def expiry(entry: Entry) -> datetime | None:
    """When an active entry's shelf life runs out, if it ever does."""
    checked = max(filter(None, (entry.verified, entry.at)), default=None)
    if entry.status != "active" or checked is None or checked.year > _LAST_YEAR:
        return None
    if end := end_of(entry):
        return datetime.combine(end.day + timedelta(days=1), time(), UTC)
    days = WINDOW_DAYS.get(shelf_of(entry).life)
    return checked + timedelta(days=days) if days else None


def what_to_check(entry: Entry) -> str:
    """The words that follow "Check" in advice on an entry that has aged."""
    if entry.sources:
        return f"it against {entry.sources[0].reference}"
    if cue := _volatile_cue(entry.content[:_READ_CHARS]):
        return cue.check
    return "with the user or the project"


@lru_cache(maxsize=256)
def _volatile_cue(text: str) -> _Cue | None:
    return next((cue for cue in _VOLATILE if re.search(cue.pattern, text)), None)

"""Whether two statements seem to disagree.

They do when they speak of one thing and differ in a value, a negation, an opposite, the order of
roles, or where the thing now is. The verdict only flags and orders entries; it retires nothing.
"""

from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from carryover.text.dates import MONTHS
from carryover.text.wording import CONJUNCTIONS, PREPOSITIONS, Words, sentences, stem, word_set

_NEGATIONS = word_set("not never no without stopped avoid")
_UNITS = word_set(
    "ms second seconds minute minutes hour hours day days week weeks month months year years "
    "kb mb gb tb % eur usd gbp chf jpy monday tuesday wednesday thursday friday saturday sunday "
    "mondays tuesdays wednesdays thursdays fridays saturdays sundays true false"
)
_MOVES = word_set("moved migrated switched changed relocated renamed transferred")
_CHANGES = _MOVES | word_set(
    "now still longer anymore again raised lowered increased decreased reduced bumped upgraded "
    "downgraded extended shortened updated set"
)
_PRONOUNS = word_set("i we you it they this that there he she our my its their")
_GRAMMAR = (
    PREPOSITIONS | _PRONOUNS | word_set("is was be been has and always must should will can =")
)
_SETTINGS = word_set(
    "staging production development dev local sandbox live test windows linux macos"
)
# A number after one of these names a thing; it doesn't measure it.
_LABELS = word_set(
    "issue ticket bug request step item note entry fact memory number no. case phase task option "
    "error code status row line shard session run"
)
# What follows one of these is the subject's only place, owner or choice.
_SLOTS = tuple(
    tuple(map(stem, slot.split()))
    for slot in (
        "run on", "hosted on", "hosted at", "hosted in", "built on", "built with", "deployed to",
        "deployed on", "deploys from", "deploys to", "stored in", "is in", "is at", "written in",
        "defined in", "points to", "pinned to", "defaults to", "set to", "works at", "reports to",
        "belongs to", "is named", "is called", "served from", "use", "prefers", "=",
    )
)  # fmt: skip
_PLACES = word_set("on in at use from through with")
_SINGULAR = frozenset(
    map(
        stem,
        word_set(
            "default primary current name owner lead manager provider host database region url "
            "address endpoint path bucket timezone"
        ),
    )
)
_OWNING = frozenset(map(stem, word_set("owns leads maintains manages approves")))
_OPPOSITES = frozenset(
    frozenset(map(stem, pair.split("/")))
    for pair in word_set(
        "enabled/disabled before/after ascending/descending required/optional allowed/forbidden "
        "allowed/blocked allow/deny allow/reject accept/reject public/private on/off sync/async "
        "synchronous/asynchronous contain/exclude included/excluded open/closed first/last "
        "manual/automatic manually/automatically likes/dislikes loves/hates passes/fails "
        "safe/unsafe mutable/immutable supported/unsupported encrypted/unencrypted up/down "
        "case-sensitive/case-insensitive minimum/maximum above/below tabs/spaces"
    )
)
_COMPARED_CHARS = 1000
_COMPARED_CLAUSES = 6
# The words that one clause may have in place of the other's.
_MOST_EXCHANGED = 2


class _Clause(NamedTuple):
    words: Words
    stems: Words
    # The stems that say what the clause is about: no values, negations or words of change.
    about: frozenset[str]
    values: Words
    negated: bool


def disagree(first: str, second: str) -> bool:
    """Whether both texts are unlikely to be true at once."""
    (ours, our_setting), (theirs, their_setting) = _read(first), _read(second)
    if not ours or not theirs or (our_setting and their_setting and our_setting != their_setting):
        return False
    # A later clause leans on the first for its subject, so two later ones aren't compared.
    pairs = [(ours[0], other) for other in theirs] + [(theirs[0], other) for other in ours[1:]]
    return any(_clash(*pair) for pair in pairs)


@lru_cache(maxsize=512)
def _read(text: str) -> tuple[list[_Clause], frozenset[str]]:
    clauses, setting = list[_Clause](), set[str]()
    for sentence in sentences(text[:_COMPARED_CHARS]):
        setting |= _SETTINGS.intersection(sentence)
        # A reason can be set apart; a condition is part of the claim.
        cuts = [at for at, word in enumerate(sentence) if word in ("because", "but", "so")]
        clauses += [_clause(sentence[a:b]) for a, b in pairwise([0, *cuts, len(sentence)]) if a < b]
    return clauses[:_COMPARED_CLAUSES], frozenset(setting)


def _clause(words: Words) -> _Clause:
    about, values = set(), []
    for at, word in enumerate(words):
        if _is_value(words, at):
            values.append(word)
        elif word not in _GRAMMAR and word not in _NEGATIONS and word not in _CHANGES:
            about.add(stem(word))
    negated = sum(word in _NEGATIONS for word in words) % 2 == 1
    kept = tuple(word for word in words if word not in ("now", "still"))
    return _Clause(kept, tuple(map(stem, kept)), frozenset(about), tuple(values), negated)


def _is_value(words: Words, at: int) -> bool:
    word = words[at]
    if word in _UNITS or (word in MONTHS and at > 0):
        return True
    if not word.lstrip("v$€£~^<>=-")[:1].isdigit() or at == 0 or words[at - 1] in _LABELS:
        return False
    # In "worker 3 listens on 8003" the first number is part of the subject.
    return not (at == 1 and len(words) > 3 and words[0] not in _GRAMMAR and words[2] not in _UNITS)


def _clash(one: _Clause, other: _Clause) -> bool:
    if one.about.isdisjoint(other.about) and one.stems[0] != other.stems[0]:
        return False
    # But for a move, every clash is between clauses that are about nearly the same.
    if min(len(one.about - other.about), len(other.about - one.about)) > _MOST_EXCHANGED:
        return not (one.negated or other.negated) and _either_moves(one, other)
    if one.negated != other.negated:
        return _denies(one, other) if one.negated else _denies(other, one)
    if _opposite(one, other) or _swapped(one, other):
        return True
    if one.negated:
        return False
    return _other_value(one, other) or _other_holder(one, other) or _either_moves(one, other)


def _denies(denial: _Clause, claim: _Clause) -> bool:
    """Whether the claim holds all that is denied, and little else."""
    covered = denial.about <= claim.about and set(denial.values) <= set(claim.values)
    return (
        covered and bool(denial.about) and len(claim.about - denial.about) <= len(denial.about) // 2
    )


def _other_value(one: _Clause, other: _Clause) -> bool:
    ours, theirs = set(one.values), set(other.values)
    if ours <= theirs or theirs <= ours:
        return False
    narrow, wide = sorted((one.about, other.about), key=len)
    extra = wide - narrow
    is_qualified = any(word in CONJUNCTIONS or word[0].isdigit() for word in extra)
    return bool(narrow) and narrow <= wide and len(extra) <= len(narrow) // 3 and not is_qualified


def _differences(one: _Clause, other: _Clause) -> list[tuple[str, str]]:
    """The words that differ, between clauses of one length."""
    if len(one.stems) != len(other.stems):
        return []
    return [(a, b) for a, b in zip(one.stems, other.stems, strict=True) if a != b]


def _opposite(one: _Clause, other: _Clause) -> bool:
    changed = _differences(one, other)
    return len(changed) == 1 and frozenset(changed[0]) in _OPPOSITES


def _swapped(one: _Clause, other: _Clause) -> bool:
    changed = _differences(one, other)
    if len(changed) != 2 or changed[0] != changed[1][::-1]:
        return False
    start, end = sorted(map(one.stems.index, changed[0]))
    between = one.words[start + 1 : end]
    is_list = "or" in one.words or ("and" in one.words and len(between) < 3)
    return bool(between) and not is_list


def _other_holder(one: _Clause, other: _Clause) -> bool:
    """Whether the clauses fill a place that holds one thing with two different things."""
    shared = _shared_start(one.stems, other.stems)
    ours, theirs = one.stems[len(shared) :], other.stems[len(shared) :]
    ending = _shared_start(ours[::-1], theirs[::-1])[::-1]
    lengths = (len(ours) - len(ending), len(theirs) - len(ending))
    if not all(0 < length <= _MOST_EXCHANGED for length in lengths):
        return False
    if not shared:
        return not _OWNING.isdisjoint(ending[:2])
    if shared[0] in _PRONOUNS and not ending:
        return False
    # "The default branch is main" names something; "the build is slow" only describes it.
    names = shared[-1] == "is" and not _SINGULAR.isdisjoint(shared) and not ending
    return names or any(shared[-len(slot) :] == slot and shared != slot for slot in _SLOTS)


def _either_moves(one: _Clause, other: _Clause) -> bool:
    return _moves(one, other) or _moves(other, one)


def _moves(change: _Clause, claim: _Clause) -> bool:
    """Whether one clause says that a thing has left the place where the other puts it."""
    words = change.words
    if _MOVES.isdisjoint(words) or not _MOVES.isdisjoint(claim.words):
        return False
    verb = next(at for at, word in enumerate(words) if word in _MOVES)
    if "to" not in words[verb:]:
        return False
    to = words.index("to", verb)
    origin = words.index("from", verb) if "from" in words[verb:to] else to
    subject = change.about.intersection(change.stems[:origin])
    left = change.about.intersection(change.stems[origin:to])
    arrived = change.about.intersection(change.stems[to : to + 2])
    if not arrived or arrived <= claim.about or not subject <= claim.about:
        return False
    if left:
        return left <= claim.about
    place = next((at for at, word in enumerate(claim.words) if word in _PLACES), 0)
    return bool(subject) and subject <= set(claim.stems[:place]) and place <= len(subject) + 2


def _shared_start(ours: Words, theirs: Words) -> Words:
    pairs = enumerate(zip(ours, theirs, strict=False))
    return ours[: next((at for at, (a, b) in pairs if a != b), min(len(ours), len(theirs)))]

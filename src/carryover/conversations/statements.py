"""Finding what will still matter in another session among the things that a user says."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from carryover.conversations.phrases import lasting, passing
from carryover.conversations.prose import introduces_own_list, own_sentences
from carryover.model.records import Kind, Scope

_SENTENCE_CHARS = 400
_MOST_PER_PROMPT = 12
_SPELLED_OUT = (
    (r"[’‘]", "'"),
    (r"\*\*|__", ""),
    (r"\bwon'?t\b", "will not"),
    (r"\bcan'?t\b", "can not"),
    (r"\b(do|does|did|is|are|should|must|have|has|would)n'?t\b", r"\1 not"),
    (r"\blet'?s\b", "let us"),
    (r"'re\b", " are"),
    (r"'ve\b", " have"),
    (r"'ll\b", " will"),
    (r"'d\b", " would"),
    (r"\bi'?m\b", "i am"),
    (r"\b(it|that|here|what|there)'s\b|\b(that)s\b", r"\1\2 is"),
    (r"\bu\b", "you"),
    (r"\s+", " "),
)


class Statement(NamedTuple):
    text: str
    kind: Kind
    scope: Scope


class _Setting(NamedTuple):
    """What the rest of the prompt says about a sentence."""

    # It follows a "no".
    corrects: bool
    # The user asked for it to be kept.
    marked: bool
    # Somewhere the prompt says "just this once", or asks for a piece of work that it may be about.
    temporary: bool
    with_task: bool


def statements(prompt: str) -> list[Statement]:
    """In the user's own words, less an opening "no," or "ok, so"."""
    sentences = [s for s in own_sentences(prompt) if len(s) <= _SENTENCE_CHARS]
    return list(dict.fromkeys(_statements(sentences)))[:_MOST_PER_PROMPT]


def _plain(text: str) -> str:
    text = text.lower()
    for pattern, replacement in _SPELLED_OUT:
        text = re.sub(pattern, replacement, text)
    return text.strip()


def _statements(sentences: list[str]) -> Iterator[Statement]:
    opened = [_opened(sentence) for sentence in sentences]
    cores = [_plain(text) for text, _, _ in opened]
    temporary = any(map(passing.TEMPORARY.search, cores))
    if any(map(passing.ROLE_PLAY.match, cores)):
        # A prompt for some other model.
        return
    with_task = any(map(_asks_for_work, cores))
    objected = listing = False
    for index, (text, objects, marked) in enumerate(opened):
        core, following = cores[index], "".join(cores[index + 1 : index + 2])
        if introduces_own_list(sentences[index]):
            listing = True
            continue
        marked = marked or listing or bool(lasting.REMEMBER_THE_LAST.match(following))
        marked = marked or bool(lasting.REMEMBER_THE_LAST.search(core))
        setting = _Setting(objects or objected, marked, temporary, with_task)
        if _may_last(core) and (kind := _kind(core, setting)):
            yield Statement(text, kind, _scope(core))
        objected = objects


def _opened(sentence: str) -> tuple[str, bool, bool]:
    """The sentence without its openers, whether one objected, and whether one said "remember"."""
    text, objects, marked = sentence.replace("’", "'").strip("*_ "), False, False
    text = passing.ASKING_ASSENT.sub("", text)
    while not lasting.REMEMBER_THE_LAST.match(core := _plain(text)):
        if polite := passing.POLITELY.match(text):
            text = text[polite.end() :].rstrip("?")
            continue
        found = (
            passing.OBJECTION.match(core)
            or lasting.REMEMBER.match(core)
            or passing.FILLER.match(core)
        )
        if not found:
            break
        objects |= found.re is passing.OBJECTION
        marked |= found.re is lasting.REMEMBER
        # Spelling out changes lengths, so find the cut in the text as it was typed.
        rest = core[found.end() :]
        cuts = (word.start() for word in re.finditer(r"(?<![\w'])\S", text[:80]))
        text = next((text[cut:] for cut in cuts if cut and _plain(text[cut:]) == rest), "")
    return text, objects, marked


def _asks_for_work(core: str) -> bool:
    """The second half of "when you add a column, add an index" asks for none."""
    is_habit = any(sign.match(core) for sign in (lasting.HABITUAL, lasting.MANNER, lasting.STYLE))
    return not is_habit and any(map(passing.TASK.match, _clauses(core)))


def _may_last(core: str) -> bool:
    if len(core.split()) < 2 or core.endswith(":") or lasting.REMEMBER_THE_LAST.match(core):
        return False
    vetoes = (passing.QUESTION, passing.TEMPORARY, passing.UNSURE, passing.REPORTED, passing.IDIOM)
    judged = _without_condition(core)
    return not any(veto.search(judged) for veto in vetoes) and not _leans_on_context(core)


def _without_condition(core: str) -> str:
    """In "never merge until I approve", the end is part of the rule and doesn't limit its life."""
    if not core.startswith(("always ", "never ")) or core.endswith("?"):
        return core
    return re.sub(
        r" until (?:i|we) (?!say|tell)| (?:no matter what|even if|whatever) [^,;]*", " ", core
    )


def _leans_on_context(core: str) -> bool:
    """Whether it points at something before it has named anything: "never do that again"."""
    pointer = passing.POINTER.search(core)
    return bool(pointer and len(lasting.STANDING.sub("", core[: pointer.start()]).split()) < 5)


def _kind(core: str, setting: _Setting) -> Kind | None:
    rule: Kind = "constraint" if lasting.NEGATIVE.search(core) else "preference"
    explicit = lasting.STANDING.search(core) and len(lasting.STANDING.sub("", core).split()) > 1
    if lasting.DECISION.search(core) and (explicit or not setting.temporary):
        return "decision"
    if explicit or (lasting.ALWAYS.search(core) and not passing.COMPLAINT.search(core)):
        return rule
    if setting.marked:
        return rule if _is_rule(core, setting) or not lasting.ASSERTION.match(core) else "fact"
    if setting.temporary or passing.LOCAL.search(core):
        return None
    if passing.SYMPTOM.search(re.split(r"[,;—] | - | because ", core)[0]):
        return None
    if any(_is_rule(clause, setting) for clause in _clauses(core)):
        return rule
    return "fact" if _corrects_a_fact(core, setting) else None


def _is_rule(clause: str, setting: _Setting) -> bool:
    """A rule that doesn't call itself one. Beside a task, it is most likely about that task."""
    here = bool(lasting.HERE.search(clause) or lasting.EVERY_PROJECT.search(clause))
    placed, clause = lasting.PLACE_FIRST.match(clause), lasting.PLACE_FIRST.sub("", clause)
    alone, general = not setting.with_task, _is_general(clause)
    holds, by_manner = here or alone, lasting.MANNER_OF_WORK.search(clause)
    signs = (
        (lasting.CONVENTION, True),
        (lasting.MANNER, True),
        (lasting.WISH, holds),
        (lasting.STYLE, holds),
        (lasting.CLASS_RULE, holds),
        (lasting.HABITUAL, alone or lasting.REPEATED.search(clause)),
        (lasting.TASTE, general or lasting.COMPARED.search(clause)),
        (lasting.PROHIBITION, here or (alone and (general or by_manner))),
        (lasting.CHOICE_OF_TOOL, here or setting.corrects or (alone and general)),
        (lasting.INSTRUCTION, general and (here or (alone and lasting.CONTRAST.search(clause)))),
        (lasting.WAY_OF_DOING, general and alone and lasting.CONTRAST.search(clause)),
        (lasting.WAY_OF_DOING, placed and re.search(r" (?:always|never|only) ", clause)),
        (lasting.BY_MEANS_OF, setting.corrects and lasting.CONTRAST.search(clause)),
    )
    return any(condition and sign.search(clause) for sign, condition in signs)


def _is_general(clause: str) -> bool:
    """About a kind of thing, or about one thing in a kind of place: "in integration tests"."""
    action = re.sub(r"^(?:i )?(?:do not |would |really )*", "", clause)
    return not passing.PARTICULAR.match(action) or bool(lasting.KIND_OF_PLACE.search(clause))


def _clauses(core: str) -> list[str]:
    """The sentence, and what follows each pause in it."""
    rests = (core[pause.end() :] for pause in re.finditer(r"(?:[,;] | - |— ?)", core))
    return [core, *(re.sub(r"^(?:(?:and|but|so|please) )+", "", rest) for rest in rests)]


def _corrects_a_fact(core: str, setting: _Setting) -> bool:
    """Two of three signs: a "no" before it, a "not that" in it, and something specific."""
    contrasts = bool(lasting.CONTRAST.search(core))
    if setting.corrects and re.fullmatch(r"\S+,? not \S+|not \S+, \S+", core):
        return True
    specific = bool(lasting.SPECIFIC.search(core)) and not core.startswith("it ")
    return bool(lasting.ASSERTION.match(core)) and setting.corrects + contrasts + specific >= 2


def _scope(core: str) -> Scope:
    personal = lasting.TASTE.match(core) and not lasting.HERE.search(core) and "would" not in core
    return "global" if personal or lasting.EVERY_PROJECT.search(core) else "project"

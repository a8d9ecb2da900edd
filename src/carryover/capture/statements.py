"""Finding what will still matter in another session among the things that a user says."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from carryover.capture.phrases import lasting, passing
from carryover.capture.prose import introduces_own_list, own_sentences
from carryover.domain.records import Kind, Scope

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


def plain(text: str) -> str:
    text = text.lower()
    for pattern, replacement in _SPELLED_OUT:
        text = re.sub(pattern, replacement, text)
    return text.strip()


def _statements(sentences: list[str]) -> Iterator[Statement]:
    opened = [_opened(sentence) for sentence in sentences]
    cores = [plain(text) for text, _, _ in opened]
    temporary = any(map(passing.TEMPORARY.search, cores))
    tasks = [bool(passing.TASK.match(core)) for core in cores]
    task_count, objected, listing = sum(tasks), False, False
    for index, (text, objects, marked) in enumerate(opened):
        core, following = cores[index], "".join(cores[index + 1 : index + 2])
        if introduces_own_list(sentences[index]):
            listing = True
            continue
        marked = marked or listing or bool(lasting.REMEMBER_THE_LAST.match(following))
        setting = _Setting(objects or objected, marked, temporary, task_count > tasks[index])
        if _may_last(core) and (kind := _kind(core, setting)):
            yield Statement(text, kind, _scope(core))
        objected = objects


def _opened(sentence: str) -> tuple[str, bool, bool]:
    """The sentence without its openers, whether one objected, and whether one said "remember"."""
    text, objects, marked = sentence.replace("’", "'").strip("*_ "), False, False
    while not lasting.REMEMBER_THE_LAST.match(core := plain(text)):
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
        text = next((text[cut:] for cut in cuts if cut and plain(text[cut:]) == rest), "")
    return text, objects, marked


def _may_last(core: str) -> bool:
    if len(core.split()) < 2 or core.endswith(":") or lasting.REMEMBER_THE_LAST.match(core):
        return False
    vetoes = (passing.QUESTION, passing.TEMPORARY, passing.UNSURE, passing.REPORTED, passing.IDIOM)
    return not any(veto.search(core) for veto in vetoes) and not _leans_on_context(core)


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
    if setting.temporary or passing.SYMPTOM.search(re.split(r"[,;—] | - | because ", core)[0]):
        return None
    if _is_rule(core, setting):
        return rule
    return "fact" if _corrects_a_fact(core, setting) else None


def _is_rule(core: str, setting: _Setting) -> bool:
    """A rule that doesn't call itself one. Beside a task, it is most likely about that task."""
    here = lasting.HERE.search(core) or lasting.EVERY_PROJECT.search(core)
    core = lasting.PLACE_FIRST.sub("", core)
    general, alone = not passing.PARTICULAR.match(core), not setting.with_task
    if lasting.CONVENTION.search(core) or lasting.MANNER.match(core):
        return True
    if lasting.HABITUAL.match(core):
        return alone or bool(lasting.REPEATED.search(core))
    if lasting.TASTE.match(core):
        return general or bool(lasting.COMPARED.search(core))
    if lasting.PROHIBITION.match(core):
        return bool(here or (alone and (general or lasting.MANNER_OF_WORK.search(core))))
    if lasting.CHOICE_OF_TOOL.match(core):
        compared = lasting.CONTRAST.search(core) or lasting.PURPOSE.search(core)
        return bool(here or setting.corrects or (alone and compared))
    if lasting.INSTRUCTION.match(core) and general:
        return bool(here or (alone and lasting.CONTRAST.search(core)))
    return bool(lasting.CLASS_RULE.match(core) and (alone or here))


def _corrects_a_fact(core: str, setting: _Setting) -> bool:
    """Two of three signs: a "no" before it, a "not that" in it, and something specific."""
    contrasts = bool(lasting.CONTRAST.search(core))
    specific = bool(lasting.SPECIFIC.search(core)) and not core.startswith("it ")
    return bool(lasting.ASSERTION.match(core)) and setting.corrects + contrasts + specific >= 2


def _scope(core: str) -> Scope:
    personal = lasting.TASTE.match(core) and not lasting.HERE.search(core) and "would" not in core
    return "global" if personal or lasting.EVERY_PROJECT.search(core) else "project"

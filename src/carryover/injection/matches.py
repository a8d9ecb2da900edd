"""The memories and earlier sessions that bear on a prompt."""

import re

from carryover.entries import retrieve
from carryover.entries.context import Work
from carryover.injection.identifiers import is_about_another
from carryover.injection.lines import GIT_SECONDS, reason_for
from carryover.injection.requests import Reason, Request
from carryover.model.filters import EntryFilter
from carryover.model.records import KNOWLEDGE, Entry
from carryover.model.retrieved import Retrieved
from carryover.search.stop_words import EVERYDAY_WORDS
from carryover.search.text import index_terms, query_terms, query_words
from carryover.text.tiers import is_guessed, is_vouched

Match = tuple[Retrieved, Reason]

_CONSIDERED, _SESSIONS_CONSIDERED = 10, 4
# Nobody asked for this search, so a wrong answer costs more than in a recall.
_SURE_BY_MEANING, _SURE_BY_KEYWORD = 0.64, 0.6
# Where either text is long: a cosine, or a share of the other's words.
_LONG_CHARS, _CLOSE_MEANING, _SHARED_WORDS = 300, 0.5, 0.5
# Of the best hit's score.
_OUTSHONE_BELOW = 0.75
# These lean on something said before, which the agent won't have.
_DANGLING = (
    r"(?:it|they|he|she|ditto|likewise|same (?:as|for|here)|(?:as|see) above"
    r"|(?:this|that|these|those) (?:one|is|was|are|were|has|have|did|does|will|should|fix\w*))\b"
)


def memories_for(work: Work, request: Request) -> list[Match]:
    """The project's own first. Rules come after the best match, which they mustn't crowd out."""
    where = work.applying._replace(kinds=KNOWLEDGE, roles=[None, "bullet"])
    matches = _bullets_first(_search(work, request, where, _CONSIDERED))
    ranked = [*matches[:1], *_rules(work, request.text), *matches[1:]]
    return sorted(ranked, key=lambda each: (each[0].unmerged, each[0].entry.scope == "global"))


def sessions_for(work: Work, request: Request) -> list[Match]:
    """Only this project's: a conversation that was held outside any project is stored as global."""
    where = work.applying._replace(kinds=["episode"], with_global=False)
    if not work.tx.entries.count_up_to(where, 1):
        return []
    return _search(work, request, where, _SESSIONS_CONSIDERED)


def _search(work: Work, request: Request, where: EntryFilter, limit: int) -> list[Match]:
    prompt, has_model = request.text, work.context.searcher.models.embedder()
    question = prompt if has_model else _without_everyday_words(prompt)
    found = retrieve.search(
        work,
        [question],
        where,
        limit,
        effort="fast",
        least=_SURE_BY_MEANING if has_model else _SURE_BY_KEYWORD,
        echoes=True,
        git_seconds=GIT_SECONDS,
    )
    terms = set(query_terms(question))
    fitting = [
        row
        for row in found.rows
        if (found.by_meaning or not _is_outshone(row, found.rows[0], terms))
        and _is_on_the_subject(row, prompt)
        and _stands_alone(row.entry)
        and (is_vouched(row.entry) or not is_guessed(row.entry))
        and not is_about_another(row.entry.content, prompt)
        and not _said_here(work, row.entry, request.since)
    ]
    # What may have replaced an entry comes with it, whatever is to be said against it.
    ids = {each for row in fitting for each in (row.entry.id, *row.newer)}
    rows = (row for row in found.rows if row.entry.id in ids)
    return [(row, reason_for(row, "match", terms, found.by_meaning)) for row in rows]


def _is_on_the_subject(row: Retrieved, prompt: str) -> bool:
    """A long prompt or a session's summary shares enough words with anything to seem sure."""
    entry, is_session = row.entry, row.entry.kind == "episode"
    if (row.similarity or 0) >= _CLOSE_MEANING or not (is_session or len(prompt) > _LONG_CHARS):
        return True
    subject = entry.content.partition("\n")[0] if is_session else entry.content
    ours, theirs = ({word.whole for word in query_words(text)} for text in (prompt, subject))
    return len(ours & theirs) >= max(2, _SHARED_WORDS * len(ours if is_session else theirs))


def _without_everyday_words(text: str) -> str:
    """Unless that leaves one ordinary word or none, which would pass for a whole subject."""
    rest = " ".join(w for w in text.split() if w.strip(".,;:!?").lower() not in EVERYDAY_WORDS)
    words = query_words(rest)
    is_telling = len(words) > 1 or any(len(word.parts) > 1 for word in words)
    return rest if is_telling else text


def _is_outshone(hit: Retrieved, best: Retrieved, terms: set[str]) -> bool:
    """Far weaker than the best, and with no word of the prompt that would be a second subject."""
    if hit.score >= _OUTSHONE_BELOW * best.score:
        return False
    return terms & _terms_of(hit.entry) <= _terms_of(best.entry)


def _terms_of(entry: Entry) -> set[str]:
    return set(index_terms(f"{entry.title or ''} {entry.content}"))


def _rules(work: Work, prompt: str) -> list[Match]:
    if not work.tx.entries.first(work.applying._replace(roles=["persona", "doctrine"]), "written"):
        return []
    from carryover.briefing.rules import rules_for_prompt

    rows = retrieve.described(work, rules_for_prompt(work, prompt), git_seconds=GIT_SECONDS)
    return [(row, reason_for(row, "rule", set(), by_meaning=False)) for row in rows]


def _bullets_first(matches: list[Match]) -> list[Match]:
    """A bullet takes the place of the best entry that it was distilled from."""
    places = {row.entry.id: place for place, (row, _) in enumerate(matches)}

    def rank(match: Match) -> tuple[int, bool]:
        entry = match[0].entry
        ids = (entry.id, *(entry.derived_from if entry.role else ()))
        return min(places.get(each, len(matches)) for each in ids), not entry.role

    return sorted(matches, key=rank)


def _stands_alone(entry: Entry) -> bool:
    if entry.kind == "episode":
        return True
    text = entry.content.strip()
    # A fix that was taken from a conversation means something only beside its error.
    is_fix = entry.kind == "error" and entry.origin in ("captured", "distilled")
    if is_fix or text.endswith(("?", "？", ":")):
        return False
    return bool(entry.title) or not re.match(_DANGLING, text.lower())


def _said_here(work: Work, entry: Entry, since: float) -> bool:
    """Whether it came from this very conversation, after its context was last emptied."""
    if not entry.session or not entry.at or entry.at.timestamp() < since:
        return False
    session = work.tx.sessions.with_alias(work.project_id, work.context.conversation)
    return session is not None and session.id == entry.session
